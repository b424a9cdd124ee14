// A thread's copies from global to shared memory. Below compute capability 8.0 they are done at
// once.
#ifndef _CUDA_PIPELINE_PRIMITIVES_H_
#define _CUDA_PIPELINE_PRIMITIVES_H_

#include "cuda_awbarrier_primitives.h"

#ifdef __CUDA__

/// Writes 4, 8 or 16 bytes, of which the last `zeros` are not read but zero.
HEDDLE_INTRINSIC void __pipeline_memcpy_async(void* to, const void* from, size_t size,
                                              size_t zeros = 0) {
  if ((size != 4 && size != 8 && size != 16) || zeros > size)
    __assert_fail("a copy has 4, 8 or 16 bytes, and no more zeros than that",
                  "cuda_pipeline_primitives.h", 0, "__pipeline_memcpy_async");
#if __CUDA_ARCH__ >= 800
#define HEDDLE_COPY(cache, bytes)                                                                  \
  asm volatile("cp.async." cache ".shared.global [%0], [%1], " bytes                               \
               ", %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))),                              \
               "l"(__cvta_generic_to_global(from)), "r"(unsigned(size - zeros))                    \
               : "memory")
  switch (size) {
  case 4: HEDDLE_COPY("ca", "4"); break;
  case 8: HEDDLE_COPY("ca", "8"); break;
  default: HEDDLE_COPY("cg", "16");
  }
#undef HEDDLE_COPY
#else
  char* const bytes = static_cast<char*>(__builtin_assume_aligned(to, 4));
  __builtin_memcpy(bytes, __builtin_assume_aligned(from, 4), size - zeros);
  __builtin_memset(bytes + size - zeros, 0, zeros);
#endif
}

HEDDLE_INTRINSIC void __pipeline_commit() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all but the latest batches. The number is part of the instruction, and to wait for
/// more than was asked is harmless.
HEDDLE_INTRINSIC void __pipeline_wait_prior(__attribute__((unused)) size_t latest) {
#if __CUDA_ARCH__ >= 800
#define HEDDLE_WAIT(count) asm volatile("cp.async.wait_group " #count ";" ::: "memory")
  switch (latest) {
  case 0: HEDDLE_WAIT(0); break;
  case 1: HEDDLE_WAIT(1); break;
  case 2: HEDDLE_WAIT(2); break;
  case 3: HEDDLE_WAIT(3); break;
  case 4: HEDDLE_WAIT(4); break;
  case 5: HEDDLE_WAIT(5); break;
  case 6: HEDDLE_WAIT(6); break;
  case 7: HEDDLE_WAIT(7); break;
  default: HEDDLE_WAIT(8);
  }
#undef HEDDLE_WAIT
#endif
}

/// Keeps the barrier's phase from ending before the thread's copies so far have.
HEDDLE_INTRINSIC void __pipeline_arrive_on(__mbarrier_t* barrier) {
  __nvvm_cp_async_mbarrier_arrive_shared(__heddle::inShared(barrier));
}

#endif

#endif
