#include <cuda_runtime.h>

int seven() {
  int count = 0;
  cudaGetDeviceCount(&count);
  return 7 * count;
}
