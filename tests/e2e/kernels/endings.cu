// Kernels that end badly or never, beside their sound twins. Runs the one that its first argument
// names, once with each further argument, and prints the status and the result. `reset` resets.
#include <alloca.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

__global__ void splitBarrier(int* out, int secondBarrier) {
  if (threadIdx.x < 40)
    asm volatile("barrier.sync 1, 64;"); // firstBarrier
  else
    asm volatile("barrier.sync %0, 64;" ::"r"(secondBarrier)); // secondBarrier
  *out = 1;
}

__global__ void __cluster_dims__(2) splitCluster(int* out, int isStuck) {
  if (isStuck && blockIdx.x == 1) asm volatile("barrier.sync 1, 96;"); // blockBarrier
  asm volatile("barrier.cluster.arrive;");
  asm volatile("barrier.cluster.wait;"); // clusterBarrier
  *out = 1;
}

__global__ void poll(int* out, int wanted) {
  while (*static_cast<volatile int*>(out) != wanted) continue; // poll
}

__global__ void compute(int* out, int wanted) {
  unsigned x = 2 * threadIdx.x;
  while (x * x % 4 != wanted) x = x * x + 7; // compute
  *out = x;
}

// It stays in bounds and would end, but not for minutes.
__device__ unsigned walked[1 << 24];
__global__ void walk(int* out, int count) {
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (const unsigned* at = walked; at != walked + count; ++at) // walk
#pragma unroll
    for (int i = 0; i < 32; ++i) x = x * x + *at;
  *out = x;
}

__global__ void brief(int* out, int absent) {
  if (blockIdx.x == absent) *out = 1;
}

__global__ void chain(int* out, int left) {
  ++*out;
#ifdef __NVCC__ // Clang cannot launch from a kernel.
  if (left > 0) chain<<<1, 1, 0, cudaStreamTailLaunch>>>(out, left - 1);
#endif
}

__global__ void asserts(int*, int culprit) {
  assert(blockIdx.x * 64 + threadIdx.x != culprit); // asserts
}

__global__ void traps(int*, int culprit) {
  if (blockIdx.x * 64 + threadIdx.x == culprit) asm volatile("trap;"); // traps
}

__device__ __noinline__ unsigned descend(unsigned depth) {
  return depth == 0 ? 0 : (descend(depth - 1) ^ depth) + 1; // descend
}

__global__ void recurses(int* out, int depth) { *out = descend(depth); }

__device__ __noinline__ int sumOnStack(int count) {
  auto* cells = static_cast<volatile int*>(alloca(count * sizeof(int))); // sumOnStack
  int sum = 0;
  for (int i = 0; i < count; ++i) cells[i] = i;
  for (int i = 0; i < count; ++i) sum += cells[i];
  return sum;
}

// The calls together take more than the stack, so each must give its part back.
__global__ void allocates(int* out, int count) {
  for (int call = 0; call < 10; ++call) atomicAdd(out, sumOnStack(count + threadIdx.x % 2));
}

__global__ void frees(int* out, int mistake) {
  char* volatile block = static_cast<char*>(malloc(64));
  if (mistake == 1) free(block);
  free(mistake == 2 ? block + 16 : mistake == 3 ? reinterpret_cast<char*>(out) : block); // frees
}

__global__ void leaks(int* out, int mebibytes) {
  void* volatile block = malloc(mebibytes << 20);
  *out = block != nullptr;
}

__device__ int twice(int x) { return 2 * x; }
__device__ int (*pointer)(int) = twice;

__global__ void callsAstray(int* out, int offset) {
  const auto target = reinterpret_cast<int (*)(int)>(reinterpret_cast<char*>(pointer) + offset);
  *out = target(21); // callsAstray
}

struct Scenario {
  void (*kernel)(int*, int);
  dim3 grid = 2, block = 64;
};

void run(const Scenario& scenario, int parameter) {
  int *out = nullptr, result = 0;
  cudaMalloc(&out, sizeof result);
  cudaMemset(out, 0, sizeof result);
  scenario.kernel<<<scenario.grid, scenario.block>>>(out, parameter);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%s %d\n", cudaGetErrorName(cudaGetLastError()), result);
}

int main(int count, char** arguments) {
  const std::map<std::string, Scenario> scenarios = {
      {"splitBarrier", {splitBarrier}},
      {"splitCluster", {splitCluster}},
      {"poll", {poll}},
      {"compute", {compute}},
      {"walk", {walk}},
      {"brief", {brief, {1 << 30, 65535}}},
      {"chain", {chain, 1, 1}},
      {"asserts", {asserts}},
      {"traps", {traps}},
      {"recurses", {recurses}},
      {"allocates", {allocates}},
      {"frees", {frees, 1, 1}},
      {"leaks", {leaks, 1, 1}},
      {"callsAstray", {callsAstray}},
  };
  for (int i = 2; i < count; ++i) {
    if (arguments[i] == std::string("reset"))
      cudaDeviceReset();
    else
      run(scenarios.at(arguments[1]), std::atoi(arguments[i]));
  }
}
