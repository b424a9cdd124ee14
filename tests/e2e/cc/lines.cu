#include "lines.h"

__global__ void overrun(int* data) {
  data[0] = twice(data + 1);
  data[1] = twice(data + 100); // @read
  atomicAdd(data + 200, 1);    // @atomic
}

int main() {
  int* data;
  cudaMalloc(&data, 16); // @allocation
  cudaMemset(data, 0, 16);
  overrun<<<1, 1>>>(data); // @launch
  cudaFree(data);
}
