// The built-in variables, and the clocks.
#pragma once

#include "common.h"

// Clang has no variable that is a register, so each member is a property that reads one. The
// objects are empty, and a copy serves as well as the original.
#define HEDDLE_AXIS(axis, name)                                                                    \
  __declspec(property(get = __##axis)) unsigned axis;                                              \
  static HEDDLE_INTRINSIC unsigned __##axis() { return __nvvm_read_ptx_sreg_##name##_##axis(); }

#define HEDDLE_VARIABLE(variable, Type, name)                                                      \
  namespace __heddle {                                                                             \
  struct Type {                                                                                    \
    HEDDLE_AXIS(x, name)                                                                           \
    HEDDLE_AXIS(y, name)                                                                           \
    HEDDLE_AXIS(z, name)                                                                           \
    HEDDLE_INTRINSIC operator uint3() const { return {x, y, z}; }                                  \
    HEDDLE_INTRINSIC operator dim3() const { return {x, y, z}; }                                   \
  };                                                                                               \
  }                                                                                                \
  static constexpr __heddle::Type variable{};

HEDDLE_VARIABLE(threadIdx, ThreadIdx, tid)
HEDDLE_VARIABLE(blockIdx, BlockIdx, ctaid)
HEDDLE_VARIABLE(blockDim, BlockDim, ntid)
HEDDLE_VARIABLE(gridDim, GridDim, nctaid)

#undef HEDDLE_VARIABLE
#undef HEDDLE_AXIS

static constexpr int warpSize = 32;

namespace __heddle {

/// `heddle cc` puts a __shared__ variable in one of these if its constructor is not empty.
template <class Value> union Unbuilt {
  Value value;
  __host__ __device__ Unbuilt() {}
  __host__ __device__ ~Unbuilt() {}
};

} // namespace __heddle

HEDDLE_INTRINSIC long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }

HEDDLE_INTRINSIC void __nanosleep(unsigned nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
}

// The counter's number is part of the instruction.
#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))
