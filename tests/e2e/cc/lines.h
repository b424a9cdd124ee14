#pragma once

__device__ inline int load(const int* from) {
  return *from; // @load
}

__device__ inline int twice(const int* from) { return 2 * load(from); }
