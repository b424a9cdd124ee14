// Dividing a group into smaller ones.
#pragma once

#include "implicit.h"
#include "tiles.h"

namespace cooperative_groups {

template <unsigned count>
HEDDLE_INTRINSIC thread_block_tile<count, thread_block>
tiled_partition(const thread_block& parent) {
  return thread_block_tile<count, thread_block>(parent);
}

template <unsigned count, unsigned parentCount, class Grandparent>
HEDDLE_INTRINSIC thread_block_tile<count, thread_block_tile<parentCount, Grandparent>>
tiled_partition(const thread_block_tile<parentCount, Grandparent>& parent) {
  static_assert(count <= parentCount, "a tile cannot be larger than the tile that it divides");
  return thread_block_tile<count, thread_block_tile<parentCount, Grandparent>>(parent);
}

namespace __detail {

HEDDLE_INTRINSIC void checkTileSize(unsigned count) {
  if (count == 0 || count > 32 || (count & (count - 1)) != 0)
    __assert_fail("a size given at run time is a power of two, and at most 32",
                  "cooperative_groups.h", 0, "tiled_partition");
}

/// The part of `parent` that has `lanes`. The parts are ranked by their first lanes.
HEDDLE_INTRINSIC coalesced_group partOf(unsigned parent, unsigned lanes) {
  const unsigned firsts = __ballot_sync(parent, rankAmong(lanes) == 0);
  return {lanes, unsigned(__popc(firsts & ((lanes & -lanes) - 1))), unsigned(__popc(firsts))};
}

} // namespace __detail

HEDDLE_INTRINSIC coalesced_group tiled_partition(const coalesced_group& parent, unsigned count) {
  __detail::checkTileSize(count);
  const unsigned first = parent.thread_rank() & -count;
  const unsigned last = min(first + count, parent.size()) - 1;
  const unsigned span = (2U << parent.__laneOf(last)) - (1U << parent.__laneOf(first));
  return {parent.__lanes() & span, first / count, (parent.size() + count - 1) / count};
}

HEDDLE_INTRINSIC thread_group tiled_partition(const thread_group& parent, unsigned count) {
  if (parent.__members.kind == __detail::Kind::Lanes)
    return tiled_partition(coalesced_group(parent.__members.extent, 0, 1), count);
  __detail::checkTileSize(count);
  // The block's last warp may be short.
  const unsigned inWarp = min(thread_block::size() - (thread_block::thread_rank() & -32), 32U);
  return coalesced_group(__detail::lanesOfTile(count) & __detail::allLanes >> (32 - inWarp),
                         parent.thread_rank() / count, (parent.size() + count - 1) / count);
}

template <class Group, class Label>
HEDDLE_INTRINSIC coalesced_group labeled_partition(const Group& parent, Label label) {
  return __detail::partOf(parent.__lanes(), __match_any_sync(parent.__lanes(), label));
}

template <class Group, class Pointee>
HEDDLE_INTRINSIC coalesced_group labeled_partition(const Group& parent, Pointee* label) {
  return labeled_partition(parent, reinterpret_cast<size_t>(label));
}

template <class Group>
HEDDLE_INTRINSIC coalesced_group binary_partition(const Group& parent, bool predicate) {
  const unsigned all = parent.__lanes(), chosen = __ballot_sync(all, predicate) & all;
  if (chosen == 0 || chosen == all) return {all, 0, 1};
  return {predicate ? chosen : all ^ chosen, predicate, 2};
}

} // namespace cooperative_groups
