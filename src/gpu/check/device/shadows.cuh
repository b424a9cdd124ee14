// The few instructions that C++ has no words for.
#pragma once

#include "gpu/check/device/launch.h"

/// What the probes call. Those whose names end in `_slow` are never inlined.
#define HEDDLE_PROBE extern "C" [[gnu::noinline]]
#define HEDDLE_INLINE [[gnu::always_inline]] inline

namespace heddle::gpu::abi {

HEDDLE_INLINE U32 threadInBlock() {
  return __nvvm_read_ptx_sreg_tid_x() +
         __nvvm_read_ptx_sreg_ntid_x() *
             (__nvvm_read_ptx_sreg_tid_y() +
              __nvvm_read_ptx_sreg_ntid_y() * __nvvm_read_ptx_sreg_tid_z());
}

HEDDLE_INLINE U32 threadsInBlock() {
  return __nvvm_read_ptx_sreg_ntid_x() * __nvvm_read_ptx_sreg_ntid_y() *
         __nvvm_read_ptx_sreg_ntid_z();
}

HEDDLE_INLINE U64 blockInGrid() {
  const U32 row = __nvvm_read_ptx_sreg_ctaid_y() +
                  U32(__nvvm_read_ptx_sreg_nctaid_y()) * __nvvm_read_ptx_sreg_ctaid_z();
  return U64{row} * U32(__nvvm_read_ptx_sreg_nctaid_x()) + U32(__nvvm_read_ptx_sreg_ctaid_x());
}

HEDDLE_INLINE U32 lane() { return __nvvm_read_ptx_sreg_laneid(); }

HEDDLE_INLINE U32 activeLanes() {
  U32 lanes;
  asm volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}

template <class T> using InGlobal = T [[clang::address_space(1)]];
template <class T> using InShared = T [[clang::address_space(3)]];
template <class T> using InLocal = T [[clang::address_space(5)]];

/// Calls `use` with a pointer to a shadow, in whichever memory that lies.
template <class T, class Use> HEDDLE_INLINE auto at(Form form, U64 address, Use use) {
  if (form.shadows == Form::InShared) return use(reinterpret_cast<InShared<T>*>(address));
  if (form.shadows == Form::InLocal) return use(reinterpret_cast<InLocal<T>*>(address));
  return use(reinterpret_cast<InGlobal<T>*>(address));
}

template <class T> HEDDLE_INLINE T load(Form form, U64 address) {
  return at<T>(form, address, [](auto* place) -> T { return *place; });
}

template <class T> HEDDLE_INLINE void store(Form form, U64 address, T value) {
  at<T>(form, address, [&](auto* place) { *place = value; });
}

/// Past L1, which another multiprocessor's writes do not reach.
template <class T> HEDDLE_INLINE T loadFresh(Form form, U64 address) {
  return at<volatile T>(form, address, [](auto* place) -> T { return *place; });
}

template <class T> HEDDLE_INLINE void storeAtOnce(Form form, U64 address, T value) {
  at<volatile T>(form, address, [&](auto* place) { *place = value; });
}

HEDDLE_INLINE U64 exchange(Form form, U64 address, U64 value) {
  U64 old;
  if (form.shadows == Form::InShared)
    asm volatile("atom.shared.exch.b64 %0, [%1], %2;" : "=l"(old) : "l"(address), "l"(value));
  else
    asm volatile("atom.global.exch.b64 %0, [%1], %2;" : "=l"(old) : "l"(address), "l"(value));
  return old;
}

/// The old value.
template <class T> HEDDLE_INLINE T swapIfZero(T* place, T value) {
  return __sync_val_compare_and_swap(place, T{0}, value);
}

} // namespace heddle::gpu::abi
