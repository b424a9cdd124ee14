// Sums, and their like, over the threads of a tile or a coalesced group.
#ifndef _COOPERATIVE_GROUPS_REDUCE_H
#define _COOPERATIVE_GROUPS_REDUCE_H

#ifdef __CUDA__
#include "scan.h"

namespace cooperative_groups {
namespace __detail {

template <unsigned count, class Value, class Operator>
HEDDLE_INTRINSIC Value reduceByShuffles(const TileOfLanes<count>& tile, Value value,
                                        Operator& combine) {
#pragma unroll
  for (unsigned mask = count / 2; mask != 0; mask /= 2)
    value = combine(value, tile.shfl_xor(value, mask));
  return value;
}

template <class Value, class Operator>
HEDDLE_INTRINSIC Value reduceByShuffles(const coalesced_group& group, Value value,
                                        Operator& combine) {
  return group.shfl(scan(group, value, combine), group.size() - 1);
}

template <class Group, class Value, class Operator>
HEDDLE_INTRINSIC Value reduceOver(const Lanes<Group>& lanes, Value value, Operator& combine) {
  return reduceByShuffles(static_cast<const Group&>(lanes), value, combine);
}

#if __CUDA_ARCH__ >= 800
#define HEDDLE_IN_ONE_INSTRUCTION(Operator, operation, Type)                                       \
  template <class Group>                                                                           \
  HEDDLE_INTRINSIC Type reduceOver(const Lanes<Group>& lanes, Type value, Operator<Type>&) {       \
    return __reduce_##operation##_sync(static_cast<const Group&>(lanes).__lanes(), value);         \
  }
#define HEDDLE_OF_WORDS(Operator, operation)                                                       \
  HEDDLE_IN_ONE_INSTRUCTION(Operator, operation, int)                                              \
  HEDDLE_IN_ONE_INSTRUCTION(Operator, operation, unsigned)
HEDDLE_OF_WORDS(plus, add)
HEDDLE_OF_WORDS(less, min)
HEDDLE_OF_WORDS(greater, max)
HEDDLE_OF_WORDS(bit_and, and)
HEDDLE_OF_WORDS(bit_or, or)
HEDDLE_OF_WORDS(bit_xor, xor)
#undef HEDDLE_OF_WORDS
#undef HEDDLE_IN_ONE_INSTRUCTION
#endif

template <unsigned count, class Value, class Operator>
HEDDLE_INTRINSIC Value reduceOver(const TileOfWarps<count>& tile, Value value, Operator& combine) {
  value = reduceOver(TileOfLanes<32>(0, 1), value, combine);
  return reduceOver(TileOfLanes<count / 32>(0, 1), tile.__ofEachWarp(value, 0), combine);
}

} // namespace __detail

template <class Group, class Value, class Operator>
HEDDLE_INTRINSIC __detail::Combined<Operator, Value> reduce(const Group& group, Value value,
                                                            Operator combine) {
  return __detail::reduceOver(group, __detail::Combined<Operator, Value>(value), combine);
}

template <class Group, class Atomic, class Value, class Operator>
HEDDLE_INTRINSIC void reduce_update_async(const Group& group, Atomic&& atomic, Value value,
                                          Operator combine) {
  const auto result = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() == 0) __detail::update(atomic, result, combine);
}

template <class Group, class Atomic, class Value, class Operator>
HEDDLE_INTRINSIC auto reduce_store_async(const Group& group, Atomic&& atomic, Value value,
                                         Operator combine) -> decltype(atomic.store(value)) {
  const auto result = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() == 0) atomic.store(result);
}

template <class Group, class Result, class Value, class Operator>
HEDDLE_INTRINSIC void reduce_store_async(const Group& group, Result* to, Value value,
                                         Operator combine) {
  const auto result = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() == 0) *to = result;
}

} // namespace cooperative_groups
#endif

#endif
