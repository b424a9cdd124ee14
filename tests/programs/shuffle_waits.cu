// A shuffle waits for its source lane, however long that lane is kept busy.
#include "check.h"

#include <algorithm>

constexpr int threads = 64, rounds = 1'000'000;

__global__ void shuffleAfterLoop(u32* out, int count) {
  u32 value = threadIdx.x;
  if (threadIdx.x % 32 == 0)
    for (int i = 0; i < count; ++i) value = mix(value);
  out[threadIdx.x] = __shfl_sync(allLanes, value, 0);
}

// A loop with an atomic in it lets the other lanes run ahead, as far as the shuffle.
__global__ void shuffleAfterAtomics(u32* out, u32* counters, int count) {
  u32 value = 0;
  if (threadIdx.x % 32 == 0)
    for (int i = 0; i < count; ++i) value = atomicAdd(&counters[threadIdx.x / 32], 1) + 1;
  out[threadIdx.x] = __shfl_sync(allLanes, value, 0);
}

// The lanes that run ahead wait at a vote of their own, which the others' inner one must not join.
__global__ void votesWithTwoMasks(u32* out, u32* counter) {
  u32 inner = 0;
  if (threadIdx.x < 2) {
    if (threadIdx.x == 0)
      for (int i = 0; i < 100'000 && atomicAdd(counter, 1) < 50'000; ++i) continue;
    inner = __ballot_sync(0b11, threadIdx.x == 1);
  }
  out[threadIdx.x] = inner << 16 | __ballot_sync(allLanes, threadIdx.x % 4 == 0) >> 16;
}

int main() {
  const DeviceArray<u32> out(threads), counters(threads / 32);

  shuffleAfterLoop<<<1, threads>>>(out, rounds);
  std::vector<u32> got = out.read();
  for (int first = 0; first < threads; first += 32) {
    u32 want = first;
    for (int i = 0; i < rounds; ++i) want = mix(want);
    printf("after a loop: %td lanes have lane 0's value\n",
           std::count(&got[first], &got[first] + 32, want));
  }

  shuffleAfterAtomics<<<1, threads>>>(out, counters, rounds);
  got = out.read();
  printf("after atomics: %td lanes have %d\n", std::count(got.begin(), got.end(), rounds), rounds);

  const DeviceArray<u32> counter(1);
  votesWithTwoMasks<<<1, 32>>>(out, counter);
  got = out.read();
  printf("two masks: %#x %#x %#x\n", got[0], got[1], got[2]);
}
