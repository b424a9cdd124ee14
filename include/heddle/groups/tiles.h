// The tiles of a block, whose size is known when they are compiled.
#pragma once

#include "lanes.h"

namespace cooperative_groups {
namespace __detail {

template <unsigned count> class TileOfWarps : public thread_group {
public:
  static constexpr unsigned __warps = count / 32;

  HEDDLE_INTRINSIC TileOfWarps(unsigned metaRank, unsigned metaSize, TileMemory* memory)
      : thread_group({Kind::Warps, __warps, metaRank, metaSize, memory}) {
#if __CUDA_ARCH__ < 800
    if (!memory)
      __assert_fail("below sm_80, a tile above 32 needs this_thread_block(block_tile_memory&)",
                    "cooperative_groups.h", 0, "tiled_partition");
#endif
  }

  HEDDLE_INTRINSIC unsigned meta_group_rank() const { return __members.metaRank; }
  HEDDLE_INTRINSIC unsigned meta_group_size() const { return __members.metaSize; }
  static HEDDLE_INTRINSIC unsigned thread_rank() { return rankInBlock() % count; }

  HEDDLE_INTRINSIC void sync() const { syncWarps(__members.memory, __warps); }

  /// All threads must name the same rank.
  template <class Value>
  HEDDLE_INTRINSIC Value shfl(__attribute__((maybe_undef)) Value value, unsigned rank) const {
    return __exchange(value, rank % 32, rank / 32);
  }
  HEDDLE_INTRINSIC int any(int predicate) const {
    return __any_sync(allLanes, __ofEachWarp(__any_sync(allLanes, predicate), 0));
  }
  HEDDLE_INTRINSIC int all(int predicate) const { return !any(!predicate); }

  /// Lane n gets the value that `lane` has in warp n of the tile, counted round and round.
  template <class Value>
  HEDDLE_INTRINSIC Value __ofEachWarp(const Value& value, unsigned lane) const {
    return __exchange(value, lane, rankInBlock());
  }

private:
  /// Each warp posts the value of one lane, and each thread reads what one warp posted.
  template <class Value>
  HEDDLE_INTRINSIC Value __exchange(const Value& value, unsigned lane, unsigned from) const {
    constexpr int pairs = (sizeof(Value) + 7) / 8;
    auto words = __heddle::Words<Value, 2 * pairs>::of(value);
    const unsigned warp = rankInBlock() / 32;
    unsigned long long* const mailbox = __members.memory->mailbox;
#pragma unroll
    for (int i = 0; i < pairs; ++i) {
      if (rankInBlock() % 32 == lane) __builtin_memcpy(mailbox + warp, words.word + 2 * i, 8);
      sync();
      __builtin_memcpy(words.word + 2 * i, mailbox + (warp & -__warps) + from % __warps, 8);
      sync();
    }
    return words.value();
  }
};

template <unsigned count, bool spansWarps = (count > 32)> struct TileOfSize {
  using type = TileOfLanes<count>;
};
template <unsigned count> struct TileOfSize<count, true> {
  using type = TileOfWarps<count>;
};

} // namespace __detail

template <unsigned count, class Parent = void> class thread_block_tile;

template <unsigned count>
class thread_block_tile<count, void> : public __detail::TileOfSize<count>::type {
  static_assert(count != 0 && count <= 1024 && (count & (count - 1)) == 0,
                "the size of a tile is a power of two, and at most 1024");

public:
  HEDDLE_INTRINSIC
  thread_block_tile(unsigned metaRank, unsigned metaSize, __detail::TileMemory* memory)
      : __detail::TileOfSize<count>::type(metaRank, metaSize, memory) {}

  static __host__ HEDDLE_INTRINSIC constexpr unsigned num_threads() { return count; }
  static __host__ HEDDLE_INTRINSIC constexpr unsigned size() { return count; }
};

template <unsigned count, class Parent> class thread_block_tile : public thread_block_tile<count> {
public:
  HEDDLE_INTRINSIC explicit thread_block_tile(const Parent& parent)
      : thread_block_tile<count>(parent.thread_rank() / count, (parent.size() + count - 1) / count,
                                 parent.__members.memory) {}
};

HEDDLE_INTRINSIC thread_block_tile<1> this_thread() { return {0, 1, nullptr}; }

} // namespace cooperative_groups
