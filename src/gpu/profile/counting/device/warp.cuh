// The lanes that have reached a probe together, and the instructions that C++ has no words for.
#pragma once

#include "gpu/profile/counting/device/abi.h"
#include "gpu/rewrite/device_code.cuh"

namespace heddle::gpu::counting {

template <class T> HEDDLE_INLINE InGlobal<T>* global(U64 address) {
  return reinterpret_cast<InGlobal<T>*>(address);
}

template <class T> HEDDLE_INLINE volatile InShared<T>* shared(U32 address) {
  return reinterpret_cast<InShared<T>*>(U64{address});
}

HEDDLE_INLINE void addGlobal(U64 address, U64 amount, bool does = true) {
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %2, 0; @p red.global.add.u64 [%0], %1; }" ::"l"(address),
      "l"(amount), "r"(U32{does}));
}

HEDDLE_INLINE void reduceShared(U32 address, U32 amount) {
  asm volatile("red.shared.add.u32 [%0], %1;" ::"r"(address), "r"(amount));
}

HEDDLE_INLINE void raiseGlobal(U64 address, U64 value) {
  asm volatile("red.global.max.u64 [%0], %1;" ::"l"(address), "l"(value));
}

/// These give the old value.
HEDDLE_INLINE U32 addShared(U32 address, U32 amount) {
  U32 old;
  asm volatile("atom.shared.add.u32 %0, [%1], %2;" : "=r"(old) : "r"(address), "r"(amount));
  return old;
}

HEDDLE_INLINE U32 takeTicket(U64 address) {
  U32 old;
  asm volatile("atom.global.add.u32 %0, [%1], 1;" : "=r"(old) : "l"(address) : "memory");
  return old;
}

HEDDLE_INLINE U64 takeIfZero(U64 address, U64 value) {
  U64 old;
  asm volatile("atom.global.cas.b64 %0, [%1], 0, %2;" : "=l"(old) : "l"(address), "l"(value));
  return old;
}

HEDDLE_INLINE U64 takeIfMore(U64 address, U64 value) {
  U64 old;
  asm volatile("atom.global.max.u64 %0, [%1], %2;" : "=l"(old) : "l"(address), "l"(value));
  return old;
}

HEDDLE_INLINE void fenceBlock() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }
HEDDLE_INLINE void fenceDevice() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

HEDDLE_INLINE U32 bitsIn(U32 word) { return __builtin_popcount(word); }
/// Neither takes zero.
HEDDLE_INLINE U32 highestOf(U32 word) {
  U32 bit;
  asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(word));
  return bit;
}
HEDDLE_INLINE U32 lowestOf(U32 word) { return highestOf(word & -word); }

HEDDLE_INLINE U32 ownBit() { return __nvvm_read_ptx_sreg_lanemask_eq(); }
HEDDLE_INLINE U32 earlier() { return __nvvm_read_ptx_sreg_lanemask_lt(); }

/// Every lane of it must make each call.
struct Warp {
  U32 lanes;

  HEDDLE_INLINE static Warp active() { return {activeLanes()}; }

  HEDDLE_INLINE U32 size() const { return bitsIn(lanes); }
  HEDDLE_INLINE U32 rank() const { return bitsIn(lanes & earlier()); }
  HEDDLE_INLINE bool leads() const { return (lanes & earlier()) == 0; }

  HEDDLE_INLINE void rejoin() const { __nvvm_bar_warp_sync(lanes); }
  HEDDLE_INLINE U32 ballot(bool vote) const { return __nvvm_vote_ballot_sync(lanes, vote); }
  HEDDLE_INLINE bool all(bool vote) const { return __nvvm_vote_all_sync(lanes, vote); }

  HEDDLE_INLINE U32 from(U32 source, U32 value) const {
    return __nvvm_shfl_sync_idx_i32(lanes, value, source, warpLanes - 1);
  }
  HEDDLE_INLINE I32 from(U32 source, I32 value) const { return from(source, U32(value)); }
  HEDDLE_INLINE U64 from(U32 source, U64 value) const {
    return from(source, U32(value)) | U64{from(source, U32(value >> 32))} << 32;
  }
  template <class T> HEDDLE_INLINE T fromLeader(T value) const {
    return from(lowestOf(lanes), value);
  }

  HEDDLE_INLINE U32 alike(U32 value) const { return __nvvm_match_any_sync_i32(lanes, value); }
  HEDDLE_INLINE U32 alike(U64 value) const { return __nvvm_match_any_sync_i64(lanes, value); }

  /// Of the lanes' values and `least`, which they share. It takes one step if the values rise with
  /// the lane, or fall and `falls` is set, and a few if they are in no order.
  template <class T> HEDDLE_INLINE T largest(T value, T least = 0, bool falls = false) const {
    while (const U32 above = ballot(value > least))
      least = from(falls ? lowestOf(above) : highestOf(above), value);
    return least;
  }
};

} // namespace heddle::gpu::counting
