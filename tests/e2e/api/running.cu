// What happens to a kernel while it runs, in the scenario that the argument names.
#include "../../programs/status.h"

#include <map>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

__managed__ volatile int started, released;
__managed__ int finishedBlocks, seen;

__device__ void hold() {
  started = 1;
  while (!released) continue;
}

__global__ void waitForever() { hold(); }
__global__ void fail() { __trap(); }

void fault() {
  waitForever<<<1, 1, 0, newStream()>>>();
  while (!started) continue;
  fail<<<1, 1, 0, newStream()>>>();
  show("both", cudaDeviceSynchronize());
}

__global__ void background() {
  if (threadIdx.x != 0) return;
  hold();
  if (blockIdx.x == gridDim.x - 1) seen = atomicAdd(&finishedBlocks, 0);
}

__global__ void urgent(u32* sink) {
  if (threadIdx.x != 0) return;
  released = 1;
  for (int i = 0; i < 5000; ++i) *sink = mix(*sink);
  atomicAdd(&finishedBlocks, 1);
}

// Neither grid fits on the GPU at once.
void priority() {
  const DeviceArray<u32> sink(1);
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamDefault, -1));
  background<<<1000, 1024, 0, newStream()>>>();
  while (!started) continue;
  urgent<<<300, 1024, 0, stream>>>(sink);
  finish();
  std::printf("urgent blocks before the last of the others: %d\n", seen);
}

__global__ void chatter() {
  for (int i = 0; i < 1000; ++i) printf("%999d\n", i);
  hold();
}

void flood() {
  CHECK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 600000));
  chatter<<<1, 1>>>();
  while (!started) continue;
  std::printf("host\n");
  released = 1;
  finish();
}

__device__ u64 now() {
  u64 nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

__global__ void nap() {
  const u32 wanted = threadIdx.x * 10000;
  const u64 start = now();
  __nanosleep(wanted);
  atomicAdd(&seen, now() - start >= wanted);
}

void naps() {
  nap<<<2, 64>>>();
  finish();
  std::printf("threads that slept for long enough: %d\n", seen);
}

__global__ void readTimer(u64* out) { *out = now(); }

void timer() {
  const DeviceArray<u64> nanoseconds(1);
  readTimer<<<1, 1>>>(nanoseconds);
  std::printf("%llu\n", nanoseconds.read()[0]);
}

void loop() {
  const cudaGraph_t graph = newGraph();
  cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
  parameters.conditional.type = cudaGraphCondTypeWhile;
  parameters.conditional.size = 1;
  CHECK(cudaGraphConditionalHandleCreate(&parameters.conditional.handle, graph, 1,
                                         cudaGraphCondAssignDefault));
  cudaGraphNode_t node = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, nullptr));
  show("loop", cudaDeviceSynchronize());
}

__global__ void launchMany(int depth) {
  if (depth == 0) atomicAdd(&seen, 1);
#ifdef __NVCC__ // Clang cannot launch from a kernel.
  else
    launchMany<<<1, 1>>>(depth - 1);
#endif
}

void children() {
  launchMany<<<10, 256>>>(1);
  finish();
  std::printf("children %d\n", seen);
}

void forks() {
  seen = 1;
  if (fork() == 0) std::exit(0);
  int status = 0;
  wait(&status);
  std::printf("the child's status %d\n", status);
}

int main(int, char** arguments) {
  const std::map<std::string, void (*)()> scenarios = {
      {"fault", fault},       {"priority", priority}, {"flood", flood}, {"naps", naps},
      {"children", children}, {"forks", forks},       {"timer", timer}, {"loop", loop}};
  scenarios.at(arguments[1])();
}
