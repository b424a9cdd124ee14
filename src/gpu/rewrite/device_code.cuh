// What both tools' probes are written with: see device_code.h.
#pragma once

/// What the probes call. Those whose names end in `_slow` are never inlined.
#define HEDDLE_PROBE extern "C" [[gnu::noinline]]
#define HEDDLE_INLINE [[gnu::always_inline]] inline

namespace heddle::gpu {

HEDDLE_INLINE unsigned threadInBlock() {
  return __nvvm_read_ptx_sreg_tid_x() +
         __nvvm_read_ptx_sreg_ntid_x() *
             (__nvvm_read_ptx_sreg_tid_y() +
              __nvvm_read_ptx_sreg_ntid_y() * __nvvm_read_ptx_sreg_tid_z());
}

HEDDLE_INLINE unsigned threadsInBlock() {
  return __nvvm_read_ptx_sreg_ntid_x() * __nvvm_read_ptx_sreg_ntid_y() *
         __nvvm_read_ptx_sreg_ntid_z();
}

HEDDLE_INLINE unsigned long blockInGrid() {
  const unsigned row = __nvvm_read_ptx_sreg_ctaid_y() +
                       unsigned(__nvvm_read_ptx_sreg_nctaid_y()) * __nvvm_read_ptx_sreg_ctaid_z();
  return static_cast<unsigned long>(row) * unsigned(__nvvm_read_ptx_sreg_nctaid_x()) +
         unsigned(__nvvm_read_ptx_sreg_ctaid_x());
}

HEDDLE_INLINE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }

HEDDLE_INLINE unsigned activeLanes() {
  unsigned lanes;
  asm volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}

template <class T> using InGlobal = T [[clang::address_space(1)]];
template <class T> using InShared = T [[clang::address_space(3)]];
template <class T> using InLocal = T [[clang::address_space(5)]];

} // namespace heddle::gpu
