// Prefix sums, and their like, over the threads of a tile or a coalesced group.
#ifndef _COOPERATIVE_GROUPS_SCAN_H
#define _COOPERATIVE_GROUPS_SCAN_H

#ifdef __CUDA__
#include "../heddle/groups/operators.h"

namespace cooperative_groups {
namespace __detail {

template <class Group, class Value, class Operator>
HEDDLE_INTRINSIC Value scan(const Lanes<Group>& lanes, Value value, Operator& combine) {
  const auto& group = static_cast<const Group&>(lanes);
  for (unsigned delta = 1; delta < unsigned(__popc(group.__lanes())); delta *= 2) {
    const Value earlier = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta) value = combine(earlier, value);
  }
  return value;
}

template <unsigned count, class Value, class Operator>
HEDDLE_INTRINSIC Value scan(const TileOfWarps<count>& tile, Value value, Operator& combine) {
  value = scan(TileOfLanes<32>(0, 1), value, combine);
  const TileOfLanes<count / 32> warps(0, 1);
  const unsigned warp = tile.thread_rank() / 32;
  const Value earlier = warps.shfl(scan(warps, tile.__ofEachWarp(value, 31), combine), warp - 1);
  return warp == 0 ? value : Value(combine(earlier, value));
}

/// The value of the thread that is ranked one lower.
template <class Group, class Value>
HEDDLE_INTRINSIC Value previous(const Lanes<Group>& lanes, Value value) {
  return static_cast<const Group&>(lanes).shfl_up(value, 1);
}

template <unsigned count, class Value>
HEDDLE_INTRINSIC Value previous(const TileOfWarps<count>& tile, Value value) {
  const Value inWarp = shuffleUp(allLanes, value, 1);
  const Value before = shuffle(allLanes, tile.__ofEachWarp(value, 31), tile.thread_rank() / 32 - 1);
  return tile.thread_rank() % 32 == 0 ? before : inWarp;
}

/// Combines the group's total into `atomic`, and gives every thread what that held.
template <class Group, class Atomic, class Value, class Operator>
HEDDLE_INTRINSIC Value reserve(const Group& group, Atomic& atomic, Value scanned,
                               Operator& combine) {
  const unsigned last = group.size() - 1;
  if (group.thread_rank() == last) scanned = update(atomic, scanned, combine);
  return group.shfl(scanned, last);
}

} // namespace __detail

template <class Group, class Value, class Operator = plus<Value>>
HEDDLE_INTRINSIC __detail::Combined<Operator, Value> inclusive_scan(const Group& group, Value value,
                                                                    Operator combine = {}) {
  return __detail::scan(group, __detail::Combined<Operator, Value>(value), combine);
}

/// The first thread gets a value-initialised result, whatever the operator.
template <class Group, class Value, class Operator = plus<Value>>
HEDDLE_INTRINSIC __detail::Combined<Operator, Value> exclusive_scan(const Group& group, Value value,
                                                                    Operator combine = {}) {
  const auto earlier = __detail::previous(group, inclusive_scan(group, value, combine));
  return group.thread_rank() == 0 ? decltype(earlier){} : earlier;
}

template <class Group, class Atomic, class Value, class Operator = plus<Value>>
HEDDLE_INTRINSIC __detail::Combined<Operator, Value>
inclusive_scan_update(const Group& group, Atomic&& atomic, Value value, Operator combine = {}) {
  const auto scanned = inclusive_scan(group, value, combine);
  return combine(__detail::reserve(group, atomic, scanned, combine), scanned);
}

template <class Group, class Atomic, class Value, class Operator = plus<Value>>
HEDDLE_INTRINSIC __detail::Combined<Operator, Value>
exclusive_scan_update(const Group& group, Atomic&& atomic, Value value, Operator combine = {}) {
  const auto scanned = inclusive_scan(group, value, combine);
  const auto old = __detail::reserve(group, atomic, scanned, combine);
  const auto earlier = __detail::previous(group, scanned);
  return group.thread_rank() == 0 ? old : combine(old, earlier);
}

} // namespace cooperative_groups
#endif

#endif
