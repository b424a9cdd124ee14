// A kernel with `__block_size__` needs no block in its launch, and has its grid given in clusters.
#include "status.h"

__device__ void note(u32* shape) {
  if (globalIndex() + threadIdx.y + blockIdx.y != 0) return;
  const u32 all[] = {gridDim.x, gridDim.y, blockDim.x, blockDim.y, __clusterSizeInBlocks()};
  for (const u32 size : all) *shape++ = size;
}

__global__ void __block_size__((32, 2, 1), (2, 2, 1)) clustered(u32* shape) { note(shape); }
__global__ void __block_size__((32, 2, 1)) single(u32* shape) { note(shape); }

int main() {
  for (const auto kernel : {clustered, single})
    for (const dim3 block : {dim3(1), dim3(32, 2), dim3(64)}) {
      const DeviceArray<u32> shape(5);
      kernel<<<dim3(3, 2), block>>>(shape);
      printIntegers(cudaGetErrorName(cudaGetLastError()), shape);
    }

  const DeviceArray<u32> shape(5);
  const cudaStream_t stream = newStream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  clustered<<<dim3(3, 2), 1, 0, stream>>>(shape);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, stream));
  printIntegers("in a graph", shape);
}
