// What the runtime's C++ overloads add to the C calls beneath them.
#include <cuda.h>
#include <stdio.h>

#include <memory>

#define EXPECT(condition)                                                                          \
  if (!(condition)) printf("line %d: %s\n", __LINE__, #condition)
#define SUCCEEDS(call) EXPECT((call) == cudaSuccess)

__device__ int cells[4];
__device__ double* pointerSymbol;

__global__ void add(double* out, double a, long long b) { *out = a + b; }
__global__ void nothing() {}
__global__ void __launch_bounds__(200) bounded() {}
__global__ void mark() { cells[0] = 7; }

__global__ void countDown(cudaGraphConditionalHandle handle) {
  cudaGraphSetConditional(handle, --cells[0] > 2);
}

int cell(int index) {
  int value = 0;
  SUCCEEDS(cudaMemcpyFromSymbol(&value, cells, sizeof value, index * sizeof value));
  return value;
}

void symbols() {
  const int values[] = {1, 2, 3};
  SUCCEEDS(cudaMemcpyToSymbol(cells, values, sizeof values, sizeof(int)));
  EXPECT(cell(0) == 0 && cell(3) == 3);
  SUCCEEDS(cudaMemcpyToSymbolAsync(cells, values + 1, sizeof(int)));
  EXPECT(cell(0) == 2);
  // A pointer is a symbol like any other: its address counts, not its value.
  size_t bytes = 0;
  SUCCEEDS(cudaGetSymbolSize(&bytes, pointerSymbol));
  EXPECT(bytes == 8);
}

void launches() {
  double* out = nullptr;
  SUCCEEDS(cudaMallocManaged(&out, sizeof *out));
  const std::unique_ptr<double, decltype(&cudaFree)> owner(out, cudaFree);
  cudaLaunchConfig_t launch = {};
  SUCCEEDS(cudaLaunchKernelEx(&launch, add, out, 1.5f, -4)); // Both numbers are converted.
  SUCCEEDS(cudaLaunchKernelEx(&launch, nothing));
  SUCCEEDS(cudaDeviceSynchronize());
  EXPECT(*out == -2.5);

  cudaKernel_t handle;
  SUCCEEDS(cudaGetKernel(&handle, add));
  SUCCEEDS(cudaLaunchKernelEx(&launch, handle, out, 0.25, 2LL));
  SUCCEEDS(cudaDeviceSynchronize());
  EXPECT(*out == 2.25);
}

// The driver makes the same search with code of its own.
template <class Kernel> void blockSizes(Kernel kernel) {
  cudaFunction_t function;
  SUCCEEDS(cudaGetFuncBySymbol(&function, (const void*)kernel));
  const CUoccupancyB2DSize perThread = [](int size) { return size_t(size) * 150; };
  for (const int limit : {0, 1, 33, 96, 700, 5000}) {
    int grid = -1, block = -1, driverGrid = -2, driverBlock = -2;
    for (const size_t bytes : {0, 20000, 48000}) {
      SUCCEEDS(cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel, bytes, limit));
      cuOccupancyMaxPotentialBlockSize(&driverGrid, &driverBlock, function, nullptr, bytes, limit);
      EXPECT(grid == driverGrid && block == driverBlock);
    }
    SUCCEEDS(
        cudaOccupancyMaxPotentialBlockSizeVariableSMem(&grid, &block, kernel, perThread, limit));
    cuOccupancyMaxPotentialBlockSize(&driverGrid, &driverBlock, function, perThread, 0, limit);
    EXPECT(grid == driverGrid && block == driverBlock);
  }
}

void conditionalNode() {
  cudaGraph_t graph;
  SUCCEEDS(cudaGraphCreate(&graph, 0));
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  loop.conditional = {0, cudaGraphCondTypeWhile, 1};
  SUCCEEDS(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                            cudaGraphCondAssignDefault));
  cudaGraphNode_t node;
  SUCCEEDS(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  void* arguments[] = {&loop.conditional.handle};
  const cudaKernelNodeParams body = {(void*)countDown, 1, 1, 0, arguments};
  SUCCEEDS(cudaGraphAddKernelNode(&node, loop.conditional.phGraph_out[0], nullptr, 0, &body));
  cudaGraphExec_t exec;
  SUCCEEDS(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  mark<<<1, 1>>>();
  SUCCEEDS(cudaGraphLaunch(exec, 0));
  EXPECT(cell(0) == 2);
}

// Only a thread's own default stream can be captured, so capture shows where stream 0 went.
void defaultStream() {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  void* address = nullptr;
  SUCCEEDS(cudaGetSymbolAddress(&address, cells));
  SUCCEEDS(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  mark<<<1, 1>>>();
  SUCCEEDS(cudaLaunchKernel(mark, 1, 1, nullptr));
  SUCCEEDS(cudaMemsetAsync(address, 0, 4));
  EXPECT(cuMemsetD32Async(CUdeviceptr(address), 0, 1, nullptr) == CUDA_SUCCESS);
  cudaGraph_t graph;
  size_t nodes = 0;
  SUCCEEDS(cudaStreamEndCapture(0, &graph));
  SUCCEEDS(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT(nodes == 4);

  void* found = nullptr;
  cuGetProcAddress("cuStreamQuery", &found, CUDA_VERSION, 0, nullptr);
  EXPECT(found == (void*)cuStreamQuery);
#endif
}

#ifdef __CUDACC_RDC__
// clang lets no kernel name another.
__device__ void (*children[])() = {nothing, mark};

__global__ void asking() {
  int warp = 0, blocks = 0, *scratch = nullptr;
  SUCCEEDS(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
  SUCCEEDS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, children[0], 1024, 0));
  EXPECT(warp == 32 && blocks == 2);
  SUCCEEDS(cudaMalloc(&scratch, 4));
  SUCCEEDS(cudaFree(scratch));
  SUCCEEDS(cudaMemsetAsync(cells + 1, 1, 4));
  SUCCEEDS(cudaLaunchDevice((void*)children[1], nullptr, 1, 1, 0, cudaStreamTailLaunch));
}
#endif

void fromAKernel() {
#ifdef __CUDACC_RDC__
  asking<<<1, 1>>>();
  EXPECT(cell(0) == 7 && cell(1) == 0x01010101);
#endif
}

int main() {
  symbols();
  launches();
  blockSizes(nothing);
  blockSizes(bounded);
  conditionalNode();
  defaultStream();
  fromAKernel();
  puts("done");
}
