// Reads and writes shadows, in whichever memory they lie.
#pragma once

#include "gpu/check/device/launch.h"
#include "gpu/rewrite/device_code.cuh"

namespace heddle::gpu::abi {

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
