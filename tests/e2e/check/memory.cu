// Mistakes with the lifetimes of allocations. The first argument picks a case, and a second makes
// it correct. A comment marks each line that a finding must name.
#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#ifdef __NVCC__
#include <nvtx3/nvToolsExtMem.h>
#endif
#include <pthread.h>
#include <vector>

bool fixed = false;
constexpr int n = 256;
constexpr size_t bytes = n * sizeof(int);
int host[2 * n];

__device__ int table[n];
__device__ int* keptOnDevice;
__managed__ int counter;

__global__ void fill(int* to) {
  to[threadIdx.x] = threadIdx.x; // @fill
}

__global__ void increment(int* values) {
  if (values[threadIdx.x] >= 0) values[threadIdx.x] += 1; // @increment
}

__global__ void keep(int* pointer) { keptOnDevice = pointer; }

__global__ void count() { atomicAdd(&counter, table[threadIdx.x] + 1); }

int* allocate(size_t size = bytes) {
  int* pointer;
  cudaMalloc(&pointer, size); // @allocate
  return pointer;
}

int* managed(size_t size = bytes) {
  int* pointer;
  cudaMallocManaged(&pointer, size);
  return pointer;
}

int* pinned() {
  int* pointer;
  cudaMallocHost(&pointer, bytes); // @pinned
  return pointer;
}

void freeInterior() {
  int* values = allocate();
  cudaFree(fixed ? values : values + 4); // @freeInterior
}

void freeTwice() {
  int* values = allocate();
  cudaFree(values); // @firstFree
  int* other = allocate();
  if (!fixed) cudaFree(values); // @freeTwice
  cudaFree(other);
}

void freeTwiceInStream() {
  int* values;
  cudaMallocAsync(&values, bytes, 0);
  cudaFreeAsync(values, 0);
  if (!fixed) cudaFreeAsync(values, 0); // @freeTwiceInStream
  cudaDeviceSynchronize();
}

void freePinned() {
  (fixed ? cudaFreeHost : cudaFree)(pinned()); // @freePinned
}

void freeHostOfDevice() {
  (fixed ? cudaFree : cudaFreeHost)(allocate()); // @freeHostOfDevice
}

void freeHostMemory() {
  cudaFree(fixed ? nullptr : host); // @freeHostMemory
}

void freeVariable() {
  void* address;
  cudaGetSymbolAddress(&address, table);
  if (!fixed) cudaFree(address); // @freeVariable
}

void freeAfterReset() {
  int* values = allocate();
  if (!fixed) cudaDeviceReset();
  cudaFree(values); // @freeAfterReset
}

void freeWithLibc() {
  int* values = allocate();
  if (!fixed) free(values); // @freeWithLibc
  cudaFree(values);
}

void copyTooMuch() {
  int* values = allocate();
  cudaMemcpy(values, host, bytes + !fixed, cudaMemcpyHostToDevice); // @copyTooMuch
  cudaFree(values);
}

void fillPastEnd() {
  int* values = allocate();
  cudaMemset(values + n - fixed, 0, sizeof(int)); // @fillPastEnd
  cudaFree(values);
}

void copyFreed() {
  int *values = allocate(), *staging = pinned();
  if (!fixed) cudaFreeHost(staging);
  cudaMemcpy(values, staging, bytes, cudaMemcpyHostToDevice); // @copyFreed
  if (fixed) cudaFreeHost(staging);
  cudaFree(values);
}

void graphFillsFreed() {
  int* values = allocate();
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(values, 0, bytes, stream); // @graphFillsFreed
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  if (!fixed) cudaFree(values);
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  if (fixed) cudaFree(values);
}

void copyDirection() {
  int *from = allocate(), *to = allocate();
  cudaMemset(from, 0, bytes);
  cudaMemcpy(to, from, bytes, fixed ? cudaMemcpyDefault : cudaMemcpyHostToDevice); // @copyDirection
  cudaFree(from);
  cudaFree(to);
}

void hostWrites() {
  int* values = fixed ? managed() : allocate();
  values[3] = 1; // @hostWrites
  cudaFree(values);
}

void hostCopies() {
  int* values = fixed ? managed(8 << 20) : allocate(8 << 20);
  void* (*volatile copy)(void*, const void*, size_t) = memcpy;
  copy(host, values, bytes); // @hostCopies
  cudaFree(values);
}

void hostUsesFreed() {
  int* values = managed();
  if (!fixed) cudaFree(values);
  host[0] = values[0]; // @hostUsesFreed
  cudaFree(values);
}

void hostOverruns() {
  int* values = pinned();
  values[n - fixed] = 1; // @hostOverruns
  cudaFreeHost(values);
}

sigjmp_buf recovery;

void ownHandler() {
  int* values = allocate();
  static char stack[32 << 10];
  const stack_t alternate{stack, 0, sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int) { siglongjmp(recovery, 1); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  cudaFree(allocate());
  volatile int* target = fixed ? nullptr : values;
  if (sigsetjmp(recovery, 1) == 0) *target = 1; // @ownHandler
  puts("recovered");
  cudaFree(values);
}

void leakInLoop() {
  std::vector<int*> all;
  for (int i = 0; i < 3; ++i) all.push_back(allocate());
  for (int i = fixed ? 0 : 2; i < 3; ++i) cudaFree(all[i]);
}

void leakPinned() {
  int* values = pinned();
  if (fixed) cudaFreeHost(values);
}

void leakFromPool() {
  int* values;
  cudaMallocAsync(&values, bytes, 0); // @leakFromPool
  fill<<<1, n>>>(values);
  if (fixed) cudaFreeAsync(values, 0);
  cudaDeviceSynchronize();
}

void leakBeforeReset() {
  int* values = allocate();
  if (!fixed) values = allocate();
  cudaDeviceReset();
  printf("%d\n", values != nullptr);
}

// The program's other data shares the heap with Heddle's, which does point to the allocation.
void leakBesideContainers() {
  static std::vector<std::vector<int>> rows(100, std::vector<int>(6));
  static std::vector<int> large(1 << 20);
  leakPinned();
}

void keptInContainer() {
  static std::vector<int*> cache;
  cache.push_back(allocate());
}

void keptByKernel() {
  keep<<<1, 1>>>(allocate());
  cudaDeviceSynchronize();
}

void keptOnStack() {
  int* volatile values = allocate();
  exit(values == nullptr);
}

void keptByThread() {
  static pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  const auto work = [](void*) -> void* {
    int* values = allocate();
    for (;;) pthread_barrier_wait(&barrier);
    return values;
  };
  pthread_t thread;
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_barrier_wait(&barrier);
}

void keptForReset() {
  int* values = nullptr;
  const auto work = [](void* result) -> void* {
    cudaMalloc(static_cast<void**>(result), bytes);
    cudaDeviceReset();
    return nullptr;
  };
  pthread_t thread;
  pthread_create(&thread, nullptr, work, &values);
  pthread_join(thread, nullptr);
}

void keptInFailure() {
  allocate();
  exit(9);
}

struct Owner {
  int* values = nullptr;
  ~Owner() { cudaFree(values); }
} owner;

void freedByDestructor() { owner.values = allocate(); }

void afterStreamOrderedFree() {
  int *values, *next;
  cudaMallocAsync(&values, bytes, 0);
  if (fixed) fill<<<1, n>>>(values);
  cudaFreeAsync(values, 0);
  cudaMallocAsync(&next, bytes, 0);
  if (!fixed) fill<<<1, n>>>(values);
  cudaFreeAsync(next, 0);
  cudaDeviceSynchronize();
}

__global__ void fetch(cudaTextureObject_t texture, int* to) {
  *to = tex1Dfetch<int>(texture, 0); // @fetch
}

void textureOfFreed() {
  int *values = allocate(), *result = allocate();
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {values, cudaCreateChannelDesc<int>(), bytes};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  if (!fixed) cudaFree(values);
  fetch<<<1, 1>>>(texture, result);
  cudaFree(result);
  if (fixed) cudaFree(values);
}

void graphAllocation() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  int* values;
  cudaMallocAsync(&values, bytes, stream);
  if (fixed) fill<<<1, n, 0, stream>>>(values);
  increment<<<1, n, 0, stream>>>(values);
  cudaFreeAsync(values, stream);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
}

// What was written stays so when the array grows, and a kernel may cross the seam.
void growingMapping() {
  constexpr size_t granule = 2 << 20;
  cudaFree(nullptr);
  CUdeviceptr start;
  cuMemAddressReserve(&start, 2 * granule, 0, 0, 0);
  const CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const auto grow = [&](CUdeviceptr at) {
    const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, {}, device};
    const CUmemAccessDesc access{device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    cuMemCreate(&handle, granule, &properties, 0);
    cuMemMap(at, granule, 0, handle, 0);
    cuMemSetAccess(at, granule, &access, 1);
  };
  int* seam = reinterpret_cast<int*>(start + granule);
  grow(start);
  fill<<<1, n>>>(seam - n);
  cudaDeviceSynchronize();
  grow(start + granule);
  if (fixed) fill<<<1, n>>>(seam);
  increment<<<1, n>>>(seam - n / 2);
  cudaDeviceSynchronize();
}

#ifdef __NVCC__
class Pool {
public:
  Pool() {
    const nvtxMemVirtualRangeDesc_t range{8 * bytes, start_};
    nvtxMemHeapDesc_t heap{NVTX_EXT_COMPATID_MEM, sizeof heap};
    heap.usage = NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR;
    heap.type = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
    heap.typeSpecificDescSize = sizeof range;
    heap.typeSpecificDesc = &range;
    heap_ = nvtxMemHeapRegister(nullptr, &heap);
  }
  ~Pool() {
    nvtxMemHeapUnregister(nullptr, heap_);
    fill<<<1, 2 * n>>>(start_);
    cudaFree(start_);
  }

  int* take(int offset, int count, const char* text = "part") {
    const nvtxMemVirtualRangeDesc_t range{count * sizeof(int), start_ + offset};
    const nvtxMemRegionsRegisterBatch_t parts{
        NVTX_EXT_COMPATID_MEM, sizeof parts, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, heap_, 1,
        sizeof range,          &range};
    nvtxMemRegionsRegister(nullptr, &parts);
    const nvtxMemRegionNameDesc_t name{
        NVTX_MEM_REGION_REF_TYPE_POINTER, NVTX_MESSAGE_TYPE_ASCII, {range.ptr}, {text}};
    const nvtxMemRegionsNameBatch_t names{NVTX_EXT_COMPATID_MEM, sizeof names, 0, 1,
                                          sizeof name,           &name};
    nvtxMemRegionsName(nullptr, &names);
    return start_ + offset;
  }

  static void resize(int* part, int count) {
    const nvtxMemVirtualRangeDesc_t range{count * sizeof(int), part};
    const nvtxMemRegionsResizeBatch_t parts{
        NVTX_EXT_COMPATID_MEM, sizeof parts, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, 1,
        sizeof range,          &range};
    nvtxMemRegionsResize(nullptr, &parts);
  }

  static void giveBack(int* part) {
    const nvtxMemRegionRef_t reference{part};
    const nvtxMemRegionsUnregisterBatch_t parts{
        NVTX_EXT_COMPATID_MEM, sizeof parts, NVTX_MEM_REGION_REF_TYPE_POINTER, 1,
        sizeof reference,      &reference};
    nvtxMemRegionsUnregister(nullptr, &parts);
  }

private:
  int* start_ = allocate(8 * bytes);
  nvtxMemHeapHandle_t heap_;
};

void poolOverrun() {
  Pool pool;
  int* part = pool.take(0, n / 2, "weights");
  if (fixed) Pool::resize(part, n);
  if (!fixed) pool.take(n / 2, n);
  fill<<<1, n>>>(part);
}

void poolCopy() {
  Pool pool;
  int* part = pool.take(0, n, "weights");
  cudaMemset(part, 0, bytes + !fixed); // @poolCopy
}

void poolAfterFree() {
  Pool pool;
  int* part = pool.take(n, n);
  if (fixed) fill<<<1, n>>>(part);
  Pool::giveBack(part);
  if (!fixed) fill<<<1, n>>>(part);
}

void poolReuse() {
  Pool pool;
  int* part = pool.take(n, n);
  fill<<<1, n>>>(part);
  Pool::giveBack(part);
  part = pool.take(n, n);
  if (fixed) fill<<<1, n>>>(part);
  increment<<<1, n>>>(part);
}
#else // Only a toolkit has NVTX's headers.
constexpr void (*poolOverrun)() = nullptr, (*poolCopy)() = nullptr;
constexpr void (*poolAfterFree)() = nullptr, (*poolReuse)() = nullptr;
#endif

// Each kind of memory holds for the host what kernels wrote.
void views() {
  alignas(4096) static int registered[n];
  cudaHostRegister(registered, bytes, 0);
  int *device = allocate(), *unified = managed(4 << 20), *locked = pinned();
  for (int* values : {device, unified, locked, +registered}) {
    fill<<<1, n>>>(values);
    increment<<<1, n>>>(values);
  }
  cudaMemcpyToSymbol(table, device, bytes, 0, cudaMemcpyDeviceToDevice);
  count<<<1, n>>>();
  cudaDeviceSynchronize();
  printf("%d %d %d %d\n", unified[7], locked[8], registered[9], counter);
  cudaFree(device);
  cudaFree(unified);
  cudaFreeHost(locked);
  cudaHostUnregister(registered);
}

// More than a process has mappings for, if each had a closed page after it.
void manySmall() {
  std::vector<int*> all(40000);
  for (int*& each : all) *(each = managed(sizeof(int))) = 1;
  int sum = 0;
  for (int* each : all) {
    sum += *each;
    cudaFree(each);
  }
  printf("%d\n", sum);
}

long residentMegabytes() {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  if (fscanf(file, "%*d %ld", &pages) != 1) abort();
  fclose(file);
  return pages / 256;
}

// Through all of the addresses, and through far more memory than is ever held.
void churn() {
  std::vector<int*> kept;
  const auto round = [&](int count) {
    for (int i = 0; i < count; ++i) {
      int* values = allocate(16 << 10);
      cudaMemset(values, 1, 16 << 10);
      if (i % 100 == 0)
        kept.push_back(values);
      else
        cudaFree(values);
    }
  };
  round(12000);
  const long before = residentMegabytes();
  round(12000);
  int failures = 0;
  for (int i = 0; i < 16384; ++i) {
    void* large = nullptr;
    failures += cudaMalloc(&large, size_t{64} << 20) != cudaSuccess;
    cudaFree(large);
  }
  printf("%d %ld\n", failures, residentMegabytes() - before);
  std::for_each(kept.begin(), kept.end(), cudaFree);
}

#define CASE(name) {#name, name}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)();
  } cases[] = {CASE(freeInterior),      CASE(freeTwice),
               CASE(freeTwiceInStream), CASE(freePinned),
               CASE(freeHostOfDevice),  CASE(freeHostMemory),
               CASE(freeVariable),      CASE(freeAfterReset),
               CASE(freeWithLibc),      CASE(copyTooMuch),
               CASE(fillPastEnd),       CASE(copyFreed),
               CASE(graphFillsFreed),   CASE(copyDirection),
               CASE(hostWrites),        CASE(hostCopies),
               CASE(hostUsesFreed),     CASE(hostOverruns),
               CASE(ownHandler),        CASE(leakInLoop),
               CASE(leakPinned),        CASE(leakFromPool),
               CASE(leakBeforeReset),   CASE(leakBesideContainers),
               CASE(keptInContainer),   CASE(keptByKernel),
               CASE(keptOnStack),       CASE(keptByThread),
               CASE(keptInFailure),     CASE(keptForReset),
               CASE(freedByDestructor), CASE(afterStreamOrderedFree),
               CASE(graphAllocation),   CASE(textureOfFreed),
               CASE(growingMapping),    CASE(poolOverrun),
               CASE(poolCopy),          CASE(poolAfterFree),
               CASE(poolReuse),         CASE(views),
               CASE(manySmall),         CASE(churn)};
  fixed = argc > 2;
  for (const auto& each : cases)
    if (strcmp(argv[1], each.name) == 0) {
      each.run();
      return 0;
    }
  return 2;
}
