// Reverses a vector of as many numbers as the argument says, and fails if the result is wrong.
#include <cstdio>
#include <cstdlib>

__global__ void reverse(const int* from, int* to, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[n - 1 - i];
}

int main(int count, char** words) {
  const int n = count > 1 ? std::atoi(words[1]) : 1000, blockSize = 256;
  int *from, *to;
  if (cudaMallocManaged(&from, n * sizeof(int)) != cudaSuccess ||
      cudaMallocManaged(&to, n * sizeof(int)) != cudaSuccess)
    return EXIT_FAILURE;
  for (int i = 0; i < n; ++i) from[i] = i + 1;

  reverse<<<(n + blockSize - 1) / blockSize, blockSize>>>(from, to, n);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess)
    return EXIT_FAILURE;

  int right = 0;
  for (int i = 0; i < n; ++i) right += to[i] == n - i;
  std::printf("reverse: %d of %d results are right\n", right, n);
  cudaFree(from);
  cudaFree(to);
  return right == n ? EXIT_SUCCESS : EXIT_FAILURE;
}
