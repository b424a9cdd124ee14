// Barriers in shared memory, at which arriving and waiting are separate steps. They need compute
// capability 8.0.
#ifndef _CUDA_AWBARRIER_PRIMITIVES_H_
#define _CUDA_AWBARRIER_PRIMITIVES_H_

#include "cuda_runtime.h"

#include <stdint.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

#ifdef __CUDA__

namespace __heddle {

HEDDLE_INTRINSIC __attribute__((address_space(3))) long* inShared(__mbarrier_t* barrier) {
  return (__attribute__((address_space(3))) long*)barrier;
}

} // namespace __heddle

__host__ HEDDLE_INTRINSIC uint32_t __mbarrier_maximum_count() { return (1U << 20) - 1; }

HEDDLE_INTRINSIC void __mbarrier_init(__mbarrier_t* barrier, uint32_t expected) {
  __nvvm_mbarrier_init_shared(__heddle::inShared(barrier), expected);
}

HEDDLE_INTRINSIC void __mbarrier_inval(__mbarrier_t* barrier) {
  __nvvm_mbarrier_inval_shared(__heddle::inShared(barrier));
}

HEDDLE_INTRINSIC __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  return __nvvm_mbarrier_arrive_shared(__heddle::inShared(barrier));
}

HEDDLE_INTRINSIC __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return __nvvm_mbarrier_arrive_drop_shared(__heddle::inShared(barrier));
}

HEDDLE_INTRINSIC uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token) {
  return __nvvm_mbarrier_pending_count(token);
}

#define HEDDLE_WAIT(form, operands, ...)                                                           \
  unsigned isComplete;                                                                             \
  asm volatile("{ .reg .pred p; mbarrier." form ".shared.b64 p, [%1], " operands ";"               \
               "selp.u32 %0, 1, 0, p; }"                                                           \
               : "=r"(isComplete)                                                                  \
               : "r"(unsigned(__cvta_generic_to_shared(barrier))), __VA_ARGS__                     \
               : "memory");                                                                        \
  return isComplete

HEDDLE_INTRINSIC bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  HEDDLE_WAIT("test_wait", "%2", "l"(token));
}

HEDDLE_INTRINSIC bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  HEDDLE_WAIT("test_wait.parity", "%2", "r"(unsigned(parity)));
}

// To wait for no time is within any limit.
HEDDLE_INTRINSIC bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token,
                                          __attribute__((unused)) uint32_t nanoseconds) {
#if __CUDA_ARCH__ >= 900
  HEDDLE_WAIT("try_wait", "%2, %3", "l"(token), "r"(nanoseconds));
#else
  return __mbarrier_test_wait(barrier, token);
#endif
}

HEDDLE_INTRINSIC bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity,
                                                 __attribute__((unused)) uint32_t nanoseconds) {
#if __CUDA_ARCH__ >= 900
  HEDDLE_WAIT("try_wait.parity", "%2, %3", "r"(unsigned(parity)), "r"(nanoseconds));
#else
  return __mbarrier_test_wait_parity(barrier, parity);
#endif
}

#undef HEDDLE_WAIT

#endif

#endif
