// Products of matrices that a warp holds in its registers.
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#ifdef __CUDA__
#include "heddle/wmma/fragment.h"
#include "heddle/wmma/operations.h"
#endif

#endif
