// Lanes meet at a collective only if they pass one mask, even where they reach it together.
#include <cooperative_groups.h>
#include <cstdio>

constexpr unsigned allLanes = ~0U;

// The lanes of `team` first add among themselves, and then all add. The others start at the second
// step, so they come to the instruction beside the team, with another mask.
template <class Step> __device__ unsigned inTwoSteps(unsigned team, unsigned value, Step step) {
  const bool inTeam = team >> threadIdx.x % 32 & 1;
#pragma unroll 1
  for (unsigned mask = inTeam ? team : allLanes;; mask = allLanes) {
    value = step(mask, value);
    if (mask == allLanes) return value;
  }
}

__global__ void sums(unsigned* out, unsigned team) {
  out[threadIdx.x] = inTwoSteps(
      team, 1, [](unsigned mask, unsigned value) { return __reduce_add_sync(mask, value); });
}

__global__ void votes(unsigned* out, unsigned team) {
  out[threadIdx.x] = inTwoSteps(
      team, 0, [](unsigned mask, unsigned value) { return ~__ballot_sync(mask, value == 0); });
}

__global__ void shuffles(unsigned* out, unsigned team) {
  const int leader = __ffs(team) - 1;
  out[threadIdx.x] = inTwoSteps(team, threadIdx.x % 32, [=](unsigned mask, unsigned value) {
    return __shfl_sync(mask, value, leader) + 100;
  });
}

// No branch comes before the first sum, and the masks follow from the lane alone.
__global__ void halves(unsigned* out, unsigned) {
  const bool isLower = threadIdx.x % 32 < 16;
  unsigned value = __reduce_add_sync(isLower ? 0xffff : allLanes, 1);
  if (isLower) value = __reduce_add_sync(allLanes, value);
  __syncthreads();
  out[threadIdx.x] = value;
}

// No two lanes agree, which is undefined. They meet all the same.
__global__ void ring(unsigned* out, unsigned) {
  const unsigned lane = threadIdx.x % 32, next = (lane + 1) % 32;
  out[threadIdx.x] = __shfl_sync(1U << lane | 1U << next, lane, next) - next;
}

// The masks of these part a warp into teams that never wait for each other.
extern "C" __global__ void tiles(unsigned* out) {
  namespace cg = cooperative_groups;
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  out[threadIdx.x] = tile.shfl_down(out[threadIdx.x], 1);
}

extern "C" __global__ void peers(unsigned* out) {
  const unsigned key = out[threadIdx.x];
  out[threadIdx.x] = __reduce_add_sync(__match_any_sync(allLanes, key), threadIdx.x);
}

void show(const char* name, void (*kernel)(unsigned*, unsigned), unsigned team) {
  constexpr int threads = 64;
  unsigned* out;
  cudaMallocManaged(&out, threads * sizeof *out);
  kernel<<<1, threads>>>(out, team);
  std::printf("%s %s", name, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < threads; ++i)
    if (i == 0 || out[i] != out[i - 1]) std::printf(" %u", out[i]);
  std::puts("");
  cudaFree(out);
}

int main() {
  show("lower sums", sums, 0x0000ffff);
  show("upper sums", sums, 0xff000000);
  show("votes", votes, 0x000000f0);
  show("shuffles", shuffles, 0x000000f0);
  show("halves", halves, 0);
  show("ring", ring, 0);
}
