// These programs compute each result twice, with an intrinsic and with plain C++, and print those
// that differ. They hold for nvcc too.
#pragma once

#include <cstdio>

__device__ unsigned compared, wrong;

#define EXPECT(actual, ...) expectEqual((actual), (__VA_ARGS__), #actual, __LINE__)

template <class Actual, class Expected>
__device__ __noinline__ void expectEqual(Actual actual, Expected expected, const char* text,
                                         int line) {
  atomicAdd(&compared, 1);
  if (actual != Actual(expected) && atomicAdd(&wrong, 1) < 20)
    printf("line %d, thread %d: %s is %lld, not %lld\n", line, threadIdx.x, text, (long long)actual,
           (long long)Actual(expected));
}

__host__ __device__ inline unsigned mix(unsigned x) {
  x = (x + 0x9e3779b9u) * 0x2c1b3c6du;
  x = (x ^ x >> 15) * 0x297a2d39u;
  return x ^ x >> 14;
}

/// Prints the verdict on the launches since the last one.
inline void report(const char* label) {
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  unsigned count = 0, failures = 0, zero = 0;
  cudaMemcpyFromSymbol(&count, compared, sizeof count);
  cudaMemcpyFromSymbol(&failures, wrong, sizeof failures);
  cudaMemcpyToSymbol(compared, &zero, sizeof zero);
  cudaMemcpyToSymbol(wrong, &zero, sizeof zero);
  const char* verdict = failures ? "wrong" : count ? "ok" : "compared nothing";
  printf("%s: %s\n", label, status == cudaSuccess ? verdict : cudaGetErrorName(status));
}
