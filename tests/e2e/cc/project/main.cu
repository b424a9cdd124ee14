#include "parts.h"

#include <cstdio>

static __device__ int own;

namespace {
__global__ void show() { printf("%d %d %d\n", scaled(own), factor, ++uses); }
} // namespace

int main() {
  const int value = seven();
  cudaMemcpyToSymbol(own, &value, sizeof value);
  uses = 10;
  show<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
