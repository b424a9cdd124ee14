// The limits of a context: when they can be set, and what the one on pending launches refuses.
// nvcc: -rdc=true -lcudadevrt
#include "status.h"

__managed__ int survivor = 5;

__global__ void increment() { ++survivor; }

__global__ void allocate(u64* misalignment) {
  void* block = __nv_aligned_device_malloc(100, 4096);
  *misalignment = block ? reinterpret_cast<u64>(block) % 4096 : 1;
  free(block);
}

__global__ void print(int lines) {
  for (int i = 0; i < lines; ++i) printf("%d\n", i);
}

__global__ void count(int* tally) { atomicAdd(tally, 1); }

__global__ void launchTails(int* tally, int launches) {
  for (int i = 0; i < launches; ++i) {
    count<<<1, 1, 0, cudaStreamTailLaunch>>>(tally);
    if (const cudaError_t error = cudaGetLastError()) tally[1] = error;
  }
}

__global__ void nest(int* tally, int left, bool asTail) {
  ++*tally;
  if (left == 0) return;
  nest<<<1, 1, 0, asTail ? cudaStreamTailLaunch : cudaStreamFireAndForget>>>(tally, left - 1,
                                                                             asTail);
  if (const cudaError_t error = cudaGetLastError()) tally[1] = error;
}

void set(const char* label, cudaLimit limit, size_t value) {
  const cudaError_t status = cudaDeviceSetLimit(limit, value);
  CHECK(cudaDeviceGetLimit(&value, limit));
  std::printf("%s: %s %zu\n", label, cudaGetErrorName(status), value);
  cudaGetLastError();
}

void buffers() {
  const DeviceArray<u64> misalignment(1);
  increment<<<1, 1>>>();
  finish();
  set("heap before its use", cudaLimitMallocHeapSize, 32 << 20);
  allocate<<<1, 1>>>(misalignment);
  printIntegers("misalignment", misalignment);
  set("heap after its use", cudaLimitMallocHeapSize, 64 << 20);
  set("printf before its use", cudaLimitPrintfFifoSize, 16 << 20);
  print<<<1, 1>>>(0);
  finish();
  set("printf after its use", cudaLimitPrintfFifoSize, 64 << 20);
  set("too much persisting cache", cudaLimitPersistingL2CacheSize, 1 << 30);
}

void pendingLaunches() {
  const DeviceArray<int> nested(2), chained(2), tails(2);
  nest<<<1, 1>>>(nested, 5000, false);
  printIntegers("nested grids, and the error", nested);
  nest<<<1, 1>>>(chained, 5000, true);
  printIntegers("chained tails, and the error", chained);
  set("one pending launch", cudaLimitDevRuntimePendingLaunchCount, 1);
  set("100 pending launches", cudaLimitDevRuntimePendingLaunchCount, 100);
  launchTails<<<1, 1>>>(tails, 300);
  printIntegers("tails of one grid, and the error", tails);
}

int main() {
  buffers();
  pendingLaunches();
  CHECK(cudaDeviceReset());
  set("heap after a reset", cudaLimitMallocHeapSize, 64 << 20);
  increment<<<1, 1>>>();
  finish();
  std::printf("a managed variable after a reset %d\n", survivor);
}
