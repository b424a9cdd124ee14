// The runtime API's declarations, and those of the driver API that it is written on. Defining a
// function that they declare exports it.
#pragma once

#define CUDA_ENABLE_DEPRECATED // Programs still call these, so Heddle defines them.

#pragma GCC visibility push(default)
#include <cuda.h>
#include <cudaProfiler.h>
#include <cuda_runtime_api.h>

// The driver exports these, but its header declares them only in place of the plain ones.
extern "C" {
decltype(cuMemcpy) cuMemcpy_ptds;
decltype(cuMemcpyHtoD_v2) cuMemcpyHtoD_v2_ptds;
decltype(cuMemcpyDtoH_v2) cuMemcpyDtoH_v2_ptds;
decltype(cuMemcpyDtoD_v2) cuMemcpyDtoD_v2_ptds;
decltype(cuMemcpy2DUnaligned_v2) cuMemcpy2DUnaligned_v2_ptds;
decltype(cuMemcpy3D_v2) cuMemcpy3D_v2_ptds;
decltype(cuMemsetD8_v2) cuMemsetD8_v2_ptds;
decltype(cuMemsetD2D8_v2) cuMemsetD2D8_v2_ptds;
}
#pragma GCC visibility pop

/// Marks the definition of a call that the headers above do not declare.
#define HEDDLE_EXPORT [[gnu::visibility("default")]]
