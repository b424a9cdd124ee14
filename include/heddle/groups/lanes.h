// The groups within one warp.
#pragma once

#include "thread_group.h"

namespace cooperative_groups {
namespace __detail {

#define HEDDLE_SHUFFLE(name, intrinsic)                                                            \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC Value name(unsigned lanes, const Value& value, unsigned lane, int width = 32) { \
    auto words = __heddle::Words<Value>::of(value);                                                \
    _Pragma("unroll") for (unsigned& word : words.word) word =                                     \
        intrinsic(lanes, word, lane, width);                                                       \
    return words.value();                                                                          \
  }
HEDDLE_SHUFFLE(shuffle, __shfl_sync)
HEDDLE_SHUFFLE(shuffleUp, __shfl_up_sync)
HEDDLE_SHUFFLE(shuffleDown, __shfl_down_sync)
HEDDLE_SHUFFLE(shuffleXor, __shfl_xor_sync)
#undef HEDDLE_SHUFFLE

/// The votes. `Group` has the mask of its lanes, and turns a mask of lanes into one of ranks.
template <class Group> class Lanes : public thread_group {
public:
  HEDDLE_INTRINSIC Lanes(unsigned lanes, unsigned metaRank, unsigned metaSize)
      : thread_group({Kind::Lanes, lanes, metaRank, metaSize, nullptr}) {}

  HEDDLE_INTRINSIC unsigned meta_group_rank() const { return __members.metaRank; }
  HEDDLE_INTRINSIC unsigned meta_group_size() const { return __members.metaSize; }

  HEDDLE_INTRINSIC void sync() const { __syncwarp(self().__lanes()); }
  HEDDLE_INTRINSIC int any(int predicate) const { return __any_sync(self().__lanes(), predicate); }
  HEDDLE_INTRINSIC int all(int predicate) const { return __all_sync(self().__lanes(), predicate); }
  HEDDLE_INTRINSIC unsigned ballot(int predicate) const {
    return self().__ranks(__ballot_sync(self().__lanes(), predicate));
  }
  template <class Value> HEDDLE_INTRINSIC unsigned match_any(Value value) const {
    return self().__ranks(__match_any_sync(self().__lanes(), value));
  }
  template <class Value> HEDDLE_INTRINSIC unsigned match_all(Value value, int& allMatch) const {
    return self().__ranks(__match_all_sync(self().__lanes(), value, &allMatch));
  }

private:
  HEDDLE_INTRINSIC const Group& self() const { return static_cast<const Group&>(*this); }
};

} // namespace __detail

/// Any lanes of a warp.
class coalesced_group : public __detail::Lanes<coalesced_group> {
public:
  HEDDLE_INTRINSIC coalesced_group(unsigned lanes, unsigned metaRank, unsigned metaSize)
      : Lanes(lanes, metaRank, metaSize) {}

  HEDDLE_INTRINSIC unsigned thread_rank() const { return __detail::rankAmong(__lanes()); }
  HEDDLE_INTRINSIC unsigned num_threads() const { return __popc(__lanes()); }
  HEDDLE_INTRINSIC unsigned size() const { return num_threads(); }

  template <class Value>
  HEDDLE_INTRINSIC Value shfl(__attribute__((maybe_undef)) Value value, unsigned rank) const {
    return __detail::shuffle(__lanes(), value, __laneOf(rank));
  }
  template <class Value> HEDDLE_INTRINSIC Value shfl_up(Value value, unsigned delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class Value> HEDDLE_INTRINSIC Value shfl_down(Value value, unsigned delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }

  HEDDLE_INTRINSIC unsigned __lanes() const { return __members.extent; }
  HEDDLE_INTRINSIC unsigned __laneOf(unsigned rank) const {
    return __lanes() == __detail::allLanes ? rank : __fns(__lanes(), 0, rank + 1);
  }
  HEDDLE_INTRINSIC unsigned __ranks(unsigned lanes) const {
    if (__lanes() == __detail::allLanes) return lanes;
    unsigned ranks = 0;
    for (unsigned rest = __lanes(), bit = 1; rest; rest &= rest - 1, bit <<= 1)
      if (lanes & rest & -rest) ranks |= bit;
    return ranks;
  }
};

HEDDLE_INTRINSIC coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }

namespace __detail {

/// `count` adjacent lanes, where that is a power of two.
HEDDLE_INTRINSIC unsigned lanesOfTile(unsigned count) {
  return allLanes >> (32 - count) << (rankInBlock() % 32 & -count);
}

template <unsigned count> class TileOfLanes : public Lanes<TileOfLanes<count>> {
public:
  HEDDLE_INTRINSIC TileOfLanes(unsigned metaRank, unsigned metaSize, TileMemory* = nullptr)
      : Lanes<TileOfLanes>(__lanes(), metaRank, metaSize) {}

  static HEDDLE_INTRINSIC unsigned thread_rank() { return rankInBlock() % count; }

  template <class Value>
  HEDDLE_INTRINSIC Value shfl(__attribute__((maybe_undef)) Value value, int rank) const {
    return shuffle(__lanes(), value, rank, count);
  }
  template <class Value>
  HEDDLE_INTRINSIC Value shfl_up(__attribute__((maybe_undef)) Value value, unsigned delta) const {
    return shuffleUp(__lanes(), value, delta, count);
  }
  template <class Value>
  HEDDLE_INTRINSIC Value shfl_down(__attribute__((maybe_undef)) Value value, unsigned delta) const {
    return shuffleDown(__lanes(), value, delta, count);
  }
  template <class Value>
  HEDDLE_INTRINSIC Value shfl_xor(__attribute__((maybe_undef)) Value value, unsigned mask) const {
    return shuffleXor(__lanes(), value, mask, count);
  }

  static HEDDLE_INTRINSIC unsigned __lanes() { return lanesOfTile(count); }
  static HEDDLE_INTRINSIC unsigned __ranks(unsigned lanes) {
    return (lanes & __lanes()) >> (rankInBlock() % 32 & -count);
  }
};

} // namespace __detail
} // namespace cooperative_groups
