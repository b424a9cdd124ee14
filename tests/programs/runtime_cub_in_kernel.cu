// CUB's device-wide algorithms, called from a kernel.
// nvcc: -rdc=true -lcudadevrt
#include "check.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

constexpr int count = 50000, scratchBytes = 4 << 20;

__global__ void sumAndScan(const u32* in, u32* out, void* scratch, int* statuses) {
  size_t bytes = scratchBytes;
  statuses[0] = cub::DeviceReduce::Sum(scratch, bytes, in, out, count);
  statuses[1] = cub::DeviceScan::InclusiveSum(scratch, bytes, in, out + count, count);
}

int main() {
  const DeviceArray<u32> in(randomIntegers<u32>(count, 1, 0, 1000000)), out(2 * count);
  const DeviceArray<char> scratch(scratchBytes);
  const DeviceArray<int> statuses(2);
  sumAndScan<<<1, 1>>>(in, out, scratch, statuses);
  printRowHashes({"sum", "scan"}, out);
  printIntegers("statuses", statuses);
}
