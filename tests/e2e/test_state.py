"""What a kernel starts with where a program has not said, and which devices share it."""

MANAGED = r"""
#include <cstdio>

__managed__ int everywhere = 1;
__device__ int perDevice = 1;

__global__ void add(int amount) { everywhere += perDevice += amount; }

int main() {
  for (const int device : {0, 1, 0}) {
    cudaSetDevice(device);
    add<<<1, 1>>>(10);
    cudaDeviceSynchronize();
    std::printf("%d\n", everywhere);
  }
}
"""

UNWRITTEN = r"""
#include <cstdio>

__managed__ int seen;

__global__ void readThenWrite() {
  __shared__ int words[64];
  atomicOr(&seen, words[63 - threadIdx.x]);
  __syncthreads();
  words[threadIdx.x] = -1;
  __syncthreads();
  atomicOr(&seen, ~words[63 - threadIdx.x]);
}

int main() {
  readThenWrite<<<100, 64>>>();
  cudaDeviceSynchronize();
  std::printf("%d\n", seen);
}
"""

TRAPS = r"""
#include <cfenv>
#include <cstdio>

__managed__ float quotients[64];

// The loop's bound is one that the machine works out before the launch.
__global__ void count(float length, float step) {
  float steps = 0;
  for (float x = 0; x < length / step; x = x * 1.5f + 1) ++steps;
  quotients[blockIdx.x] = steps / blockIdx.x;
}

int main() {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  count<<<64, 1>>>(10, 2);
  cudaDeviceSynchronize();
  std::printf("%g %g\n", quotients[0], quotients[32]);
}
"""


def test_devices_share_managed_variables_and_no_others(heddle, nvcc):
    result = heddle("run", "--count", 2, nvcc(MANAGED), env={"CUDA_VISIBLE_DEVICES": None})
    assert (result.stdout.split(), result.stderr) == (["12", "23", "44"], "")


def test_each_block_starts_with_zeros_in_shared_memory(heddle, nvcc, tier):
    assert heddle.output("run", "--tier", tier, nvcc(UNWRITTEN)) == "0\n"


def test_the_hosts_floating_point_traps_do_not_reach_a_launch(heddle, nvcc, tier):
    assert heddle.output("run", "--tier", tier, nvcc(TRAPS)) == "inf 0.125\n"
