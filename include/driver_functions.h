// Makers of the structures that describe a 3D copy.
#ifndef __DRIVER_FUNCTIONS_H__
#define __DRIVER_FUNCTIONS_H__

#include "cuda_runtime_api.h"

static HEDDLE_API_INLINE struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  struct cudaPos made = {x, y, z};
  return made;
}

static HEDDLE_API_INLINE struct cudaExtent make_cudaExtent(size_t width, size_t height,
                                                           size_t depth) {
  struct cudaExtent made = {width, height, depth};
  return made;
}

static HEDDLE_API_INLINE struct cudaPitchedPtr make_cudaPitchedPtr(void* pointer, size_t pitch,
                                                                   size_t width, size_t height) {
  struct cudaPitchedPtr made = {pointer, pitch, width, height};
  return made;
}

#endif
