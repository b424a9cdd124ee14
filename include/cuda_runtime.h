// The runtime API with its C++ conveniences and, when CUDA is compiled, all that device code uses.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "vector_functions.h"

#ifdef __CUDA__
#include "heddle/device.h"
#endif

#endif
