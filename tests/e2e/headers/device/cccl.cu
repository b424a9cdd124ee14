// A Thrust sort, a CUB scan and libcu++'s atomics, against the standard library.
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/device/device_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "expect.h"

namespace cg = cooperative_groups;

__device__ int total, most, taken[128];

__global__ void reserve() {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  cuda::atomic_ref<int, cuda::thread_scope_device> counter(total), largest(most);
  EXPECT(atomicAdd(&taken[cg::exclusive_scan_update(tile, counter, 1)], 1), 0);
  cg::reduce_update_async(tile, largest, int(threadIdx.x), cg::greater<int>());
  __syncthreads();
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ alignas(16) int copy[128];
  if (threadIdx.x == 0) init(&barrier, 128);
  __syncthreads();
  cuda::memcpy_async(cg::this_thread_block(), copy, taken, sizeof copy, barrier);
  barrier.arrive_and_wait();
  EXPECT(copy[127 - threadIdx.x], 1);
  EXPECT(counter.load() * 1000 + largest.load(), 128127);
}

static void compare(const char* label, const thrust::device_vector<int>& actual,
                    const std::vector<int>& expected) {
  std::vector<int> copy(actual.size());
  thrust::copy(actual.begin(), actual.end(), copy.begin());
  printf("%s: %s\n", label, copy == expected ? "ok" : "wrong");
}

int main() {
  std::vector<int> values(50000);
  for (size_t i = 0; i < values.size(); ++i) values[i] = mix(i) % 20001 - 10000;
  thrust::device_vector<int> keys(values.begin(), values.end());
  thrust::sort(keys.begin(), keys.end());
  std::sort(values.begin(), values.end());
  compare("sort", keys, values);

  int* const data = keys.data().get();
  size_t bytes = 0;
  void* scratch = nullptr;
  cub::DeviceScan::InclusiveSum(scratch, bytes, data, data, int(keys.size()));
  cudaMalloc(&scratch, bytes);
  cub::DeviceScan::InclusiveSum(scratch, bytes, data, data, int(keys.size()));
  std::partial_sum(values.begin(), values.end(), values.begin());
  compare("scan", keys, values);
  cudaFree(scratch);

  reserve<<<1, 128>>>();
  report("atomics");
}
