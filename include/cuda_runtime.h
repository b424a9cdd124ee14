// The runtime API with its C++ conveniences and, when CUDA is compiled, all that device code uses.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

// Programs rely on getting these with it.
#ifdef __CUDACC__
#include <ctype.h>
#endif

#ifdef __CUDA__
#include "heddle/runtime/from_kernels.h"
#endif

#ifdef __cplusplus
extern "C++" {
#include <utility>

#include "heddle/runtime/overloads.h"

#include "heddle/runtime/kernel_overloads.h"
#ifdef __CUDACC__
#include "heddle/runtime/symbol_overloads.h"
#endif
}
#undef HEDDLE_OVERLOAD
#endif

#ifdef __CUDA__
#include "heddle/runtime/chevrons.h"

#include "heddle/device.h"
#endif

#endif
