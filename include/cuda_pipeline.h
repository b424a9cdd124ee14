// The C functions for asynchronous copies. Their C++ form is libcu++'s <cuda/pipeline>.
#ifndef _CUDA_PIPELINE_H_
#define _CUDA_PIPELINE_H_

#include "cuda_pipeline_primitives.h"

#endif
