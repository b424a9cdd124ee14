// Work whose size is an argument, to show that time and memory grow no faster than it does.
#include "scratch.h"

#include <cub/device/device_radix_sort.cuh>

#include <functional>
#include <map>
#include <string>

namespace {

constexpr int blockSize = 256;

__global__ void fill(unsigned* data, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = (i ^ (i >> 7)) * 2654435761U;
}

__global__ void sum(const unsigned* data, int n, unsigned* total) {
  __shared__ unsigned partial[blockSize];
  unsigned own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    own += data[i];
  partial[threadIdx.x] = own;
  for (int half = blockSize / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

void fillAll(unsigned* data, int n) { fill<<<bench::ceilDiv(n, blockSize), blockSize>>>(data, n); }

template <class Pass> double timed(Pass pass) {
  return bench::measure(false, [&] {
    pass();
    cu::finish();
  });
}

/// More blocks, or with `blocks` given, longer ones.
double reduction(int n, int blocks) {
  cu::Array<unsigned> data(n), total(1);
  fillAll(data, n);
  return timed([&] { sum<<<blocks ? blocks : n / blockSize, blockSize>>>(data, n, total); });
}

double sort(int n) {
  cu::Array<unsigned> keys(n), sorted(n);
  fillAll(keys, n);
  return cu::measureWithScratch(false, [&](char* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys<unsigned>(scratch, bytes, keys, sorted, n);
  });
}

/// All live at once, with a launch for each.
double allocations(int count) {
  std::vector<unsigned*> arrays(count);
  return timed([&] {
    for (unsigned*& array : arrays) {
      CHECK(cudaMalloc(&array, blockSize * sizeof *array));
      fillAll(array, blockSize);
    }
    for (unsigned* array : arrays) CHECK(cudaFree(array));
  });
}

} // namespace

int main(int argc, char** argv) {
  // At scale 1 the arrays are already larger than a CPU's caches.
  const std::map<std::string, std::function<double(int)>> workloads = {
      {"blocks", [](int scale) { return reduction(scale << 25, 0); }},
      {"loops", [](int scale) { return reduction(scale << 25, 132); }},
      {"sort", [](int scale) { return sort(scale << 22); }},
      {"allocations", [](int scale) { return allocations(scale * 10'000); }},
  };
  const int scale = argc == 3 ? std::atoi(argv[2]) : 0;
  if (scale < 1 || scale > 32 || workloads.count(argv[1]) == 0) {
    std::fprintf(stderr, "usage: %s blocks|loops|sort|allocations SCALE(1 to 32)\n", argv[0]);
    return 2;
  }
  std::printf("%.6f\n", workloads.at(argv[1])(scale));
}
