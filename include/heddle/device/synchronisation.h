// Barriers and fences. __syncthreads itself is built into clang.
#pragma once

#include "common.h"

HEDDLE_INTRINSIC int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
HEDDLE_INTRINSIC int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
HEDDLE_INTRINSIC int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }

HEDDLE_INTRINSIC void __barrier_sync(unsigned barrier) { __nvvm_barrier_sync(barrier); }
HEDDLE_INTRINSIC void __barrier_sync_count(unsigned barrier, unsigned threads) {
  __nvvm_barrier_sync_cnt(barrier, threads);
}

HEDDLE_INTRINSIC void __syncwarp(unsigned mask = 0xffffffff) { __nvvm_bar_warp_sync(mask); }

HEDDLE_INTRINSIC void __threadfence_block() { __nvvm_membar_cta(); }
HEDDLE_INTRINSIC void __threadfence() { __nvvm_membar_gl(); }
HEDDLE_INTRINSIC void __threadfence_system() { __nvvm_membar_sys(); }

// Programmatic dependent launch, from compute capability 9.0.
HEDDLE_INTRINSIC void cudaGridDependencySynchronize() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}
HEDDLE_INTRINSIC void cudaTriggerProgrammaticLaunchCompletion() {
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}
