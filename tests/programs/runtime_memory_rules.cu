// What pools, virtual memory, sharing and stream memory operations refuse, and with what code.
// nvcc: -lcuda
#include "status.h"

constexpr size_t granule = 2 << 20;
const CUmemLocation gpu{CU_MEM_LOCATION_TYPE_DEVICE, 0};

void usage(const char* label, cudaMemPool_t pool) {
  finish();
  u64 used = 0, reserved = 0;
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
  std::printf("%s: used %llu, reserved %llu\n", label, used, reserved);
}

void pools() {
  cudaMemPool_t pool;
  void *block = &pool, *again, *plain;
  CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  show("no bytes", cudaMallocAsync(&block, 0, nullptr));
  std::printf("  null %d\n", !block);
  CHECK(cudaMallocAsync(&block, 1000, nullptr));
  usage("one block", pool);
  show("free inside", cudaFreeAsync((char*)block + 8, nullptr));
  CHECK(cudaFreeAsync(block, nullptr));
  CHECK(cudaMallocAsync(&again, 1000, nullptr));
  std::printf("reused %d\n", again == block);
  CHECK(cudaFreeAsync(again, nullptr));
  usage("freed", pool);
  show("free twice", cudaFreeAsync(again, nullptr));
  show("free null", cudaFreeAsync(nullptr, nullptr));
  CHECK(cudaMalloc(&plain, 64));
  show("free plain memory", cudaFreeAsync(plain, nullptr));
  CHECK(cudaMallocManaged(&plain, 64));
  show("free managed memory", cudaFreeAsync(plain, nullptr));
  show("destroy the default", cudaMemPoolDestroy(pool));
  u64 one = 1;
  show("set the high mark", cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &one));
  show("set the use", cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &one));
  const cudaMemAccessDesc none{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtNone};
  show("bar its own device", cudaMemPoolSetAccess(pool, &none, 1));
  int file;
  show("export the default",
       cudaMemPoolExportToShareableHandle(&file, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  cudaMemPoolProps properties{cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}};
  properties.maxSize = 64 << 20;
  CHECK(cudaMemPoolCreate(&pool, &properties));
  show("above the pool's size", cudaMallocFromPoolAsync(&block, 65 << 20, pool, nullptr));
  show("the pool's size", cudaMallocFromPoolAsync(&block, 64 << 20, pool, nullptr));
  cudaIpcMemHandle_t handle;
  show("IPC of a pool block", cudaIpcGetMemHandle(&handle, block));
  show("destroy in use", cudaMemPoolDestroy(pool));
  show("free afterwards", cudaFree(block));
  properties.location.id = 7;
  show("pool on no device", cudaMemPoolCreate(&pool, &properties));
}

void virtualMemory() {
  CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, {}, gpu};
  CUmemGenericAllocationHandle memory, second;
  CUdeviceptr range, start = 0;
  size_t bytes = 0;
  for (const auto which :
       {CU_MEM_ALLOC_GRANULARITY_MINIMUM, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED}) {
    cuMemGetAllocationGranularity(&bytes, &properties, which);
    std::printf("granularity %zu\n", bytes);
  }
  show("create an odd size", cuMemCreate(&memory, 4096, &properties, 0));
  show("reserve an odd size", cuMemAddressReserve(&range, 4096, 0, 0, 0));
  show("reserve at an odd alignment", cuMemAddressReserve(&range, granule, 3, 0, 0));
  CHECK(cuMemCreate(&memory, 2 * granule, &properties, 0));
  CHECK(cuMemCreate(&second, granule, &properties, 0));
  CHECK(cuMemAddressReserve(&range, 8 * granule, 0, 0, 0));
  show("map a part", cuMemMap(range + 6 * granule, granule, 0, memory, 0));
  show("map at an offset", cuMemMap(range + 5 * granule, granule, granule, memory, 0));
  show("map too much", cuMemMap(range, 3 * granule, 0, memory, 0));
  CHECK(cuMemMap(range, 2 * granule, 0, memory, 0));
  show("map over a mapping", cuMemMap(range + granule, granule, 0, second, 0));
  CHECK(cuMemMap(range + 2 * granule, granule, 0, second, 0));
  show("copy with no access", cuMemcpyHtoD(range, &bytes, 8));
  const CUmemAccessDesc access{gpu, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  show("access to a hole", cuMemSetAccess(range, 4 * granule, &access, 1));
  show("access to a part", cuMemSetAccess(range, granule, &access, 1));
  CHECK(cuMemSetAccess(range, 3 * granule, &access, 1));
  show("copy across mappings", cuMemcpyHtoD(range + 2 * granule - 4, &bytes, 8));
  finish(); // The copy may still be under way, and unmapping does not wait for it.
  cuMemGetAddressRange(&start, &bytes, range + 2 * granule + 8);
  std::printf("address range %lld %zu\n", i64(start - range), bytes);
  cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, range + 2 * granule);
  cuPointerGetAttribute(&bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, range + 2 * granule);
  std::printf("range attributes %lld %zu\n", i64(start - range), bytes);
  int file;
  show("export with no type",
       cuMemExportToShareableHandle(&file, memory, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  show("release", cuMemRelease(second));
  show("retain", cuMemRetainAllocationHandle(&memory, (void*)(range + 2 * granule)));
  std::printf("  same %d\n", memory == second);
  show("unmap a part", cuMemUnmap(range, granule));
  show("unmap a hole", cuMemUnmap(range + 3 * granule, granule));
  show("free while mapped", cuMemAddressFree(range, 8 * granule));
  show("unmap two", cuMemUnmap(range, 3 * granule));
  show("free a part", cuMemAddressFree(range, granule));
}

void sharing() {
  char *block, *pinned;
  void* opened;
  cudaIpcMemHandle_t handle;
  CHECK(cudaMallocHost(&pinned, 64));
  show("IPC of pinned memory", cudaIpcGetMemHandle(&handle, pinned));
  CHECK(cudaMalloc(&block, 64));
  show("IPC of an inner pointer", cudaIpcGetMemHandle(&handle, block + 8));
  show("open in the same process",
       cudaIpcOpenMemHandle(&opened, handle, cudaIpcMemLazyEnablePeerAccess));
  show("open zeros", cudaIpcOpenMemHandle(&opened, {}, cudaIpcMemLazyEnablePeerAccess));
  show("close what is not open", cudaIpcCloseMemHandle(block));
  cudaIpcEventHandle_t shared;
  cudaEvent_t event;
  show("IPC of a plain event", cudaIpcGetEventHandle(&shared, newEvent()));
  CHECK(cudaIpcGetEventHandle(&shared, newEvent(cudaEventInterprocess | cudaEventDisableTiming)));
  show("open an event in the same process", cudaIpcOpenEventHandle(&event, shared));
  show("peer of itself", cudaDeviceEnablePeerAccess(0, 0));
  show("peer that is not there", cudaDeviceEnablePeerAccess(7, 0));
  show("disable itself", cudaDeviceDisablePeerAccess(0));
  int value;
  show("link to itself", cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0));

  show("write a word", cuStreamWriteValue32(nullptr, CUdeviceptr(block), 1, 0));
  show("write misaligned", cuStreamWriteValue64(nullptr, CUdeviceptr(block + 4), 1, 0));
  show("write pageable memory", cuStreamWriteValue32(nullptr, CUdeviceptr(&value), 1, 0));
  show("wait with a flush",
       cuStreamWaitValue32(nullptr, CUdeviceptr(block), 1, CU_STREAM_WAIT_VALUE_FLUSH));
  show("empty batch", cuStreamBatchMemOp(nullptr, 0, nullptr, 0));
  void* to = block;
  const void* from = pinned;
  size_t bytes = 8, first = 0;
  cudaMemcpyAttributes order{cudaMemcpySrcAccessOrderStream};
  show("batch of copies",
       cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &order, &first, 1, newStream()));
  show("batch in the legacy stream",
       cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &order, &first, 1, nullptr));
}

int main() {
  pools();
  sharing();
  virtualMemory();
}
