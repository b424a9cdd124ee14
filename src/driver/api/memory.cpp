// Entry points that allocate, register and free memory.
#include "base/bits.h"
#include "base/entry_points.h"
#include "clients/pools.h"
#include "driver/checked_memory.h"
#include "driver/current.h"
#include "driver/driver.h"
#include "driver/freeing.h"
#include "driver/model_support.h"
#include "driver/threads.h"

using namespace heddle;
using namespace heddle::driver;

namespace {

constexpr size_t pitchAlignment = 512;

template <class Pointer>
void allocate(Pointer* result, MemoryKind kind, size_t bytes, unsigned flags = 0) {
  Context& context = currentContext();
  require(result != nullptr && bytes > 0);
  Driver::get().captures.refuseIfUnsafe("allocating memory");
  *result =
      reinterpret_cast<Pointer>(Driver::get().allocations.allocate(context, kind, bytes, flags));
}

Allocations::Pointer hostAllocationAt(const void* pointer) {
  currentContext();
  auto allocation = Driver::get().allocations.find(reinterpret_cast<CUdeviceptr>(pointer));
  require(allocation && allocation->kind != MemoryKind::Device);
  return allocation;
}

/// Work that is under way may use the memory, so this waits for it, as CUDA does.
void release(const void* pointer, MemoryKind kind) {
  Driver& driver = Driver::get();
  const auto address = reinterpret_cast<CUdeviceptr>(pointer);
  const bool pinned = kind == MemoryKind::Pinned;
  const auto used = pinned ? check::Deallocator::FreeHost : check::Deallocator::Unregister;
  const auto allocation = driver.allocations.find(address);
  if (!allocation && !pinned) refuseToFree(address, used, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  if (!allocation || allocation->kind != kind || allocation->start != pointer)
    refuseToFree(address, used);
  driver.captures.refuseIfUnsafe("freeing memory");
  if (allocation->origin != Origin::Program) refuseToFree(address, used);
  driver.awaitUsersOf(*allocation);
  if (!driver.allocations.remove(*allocation)) refuseToFree(address, used);
}

} // namespace

extern "C" {

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  return guarded([&] {
    const Device& device = currentContext().device();
    storeIfWanted(total, device.model().memoryBytes);
    storeIfWanted(free, Driver::get().allocations.freeBytes(device));
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return guarded([&] { allocate(address, MemoryKind::Device, bytes); });
}

CUresult cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                            unsigned elementBytes) {
  return guarded([&] {
    require(pitch != nullptr && (elementBytes == 4 || elementBytes == 8 || elementBytes == 16));
    const size_t padded = alignUp(width, pitchAlignment);
    size_t bytes = 0;
    require(padded >= width && !__builtin_mul_overflow(padded, height, &bytes),
            CUDA_ERROR_OUT_OF_MEMORY);
    allocate(address, MemoryKind::Device, bytes);
    *pitch = padded;
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return guarded([&] {
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    allocate(address, MemoryKind::Managed, bytes);
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return guarded([&] { freeNow(address); });
}

/// For the allocator that `heddle check` gives CuPy. "Not ready" leaves the memory allocated.
extern "C" [[gnu::visibility("default")]] CUresult heddleFreeUnseenV1(CUdeviceptr address) {
  return guarded([&] { return freeUnseen(address) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY; });
}

extern "C" [[gnu::visibility("default")]] CUresult heddleNoteCupyHookV1() {
  return guarded(clients::noteCupyHook);
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* start, size_t* bytes, CUdeviceptr address) {
  return guarded([&] {
    // GCC's runtime asks this to learn whether it is in a callback, and must put off a free.
    require(!onDriverThread(), CUDA_ERROR_NOT_PERMITTED);
    const auto allocation = Driver::get().allocationAt(address);
    require(allocation != nullptr, CUDA_ERROR_NOT_FOUND);
    const auto place = Driver::get().virtualMemory.placeAt(address);
    storeIfWanted(start, place ? place->mapping.start : allocation->address());
    storeIfWanted(bytes, place ? place->mapping.bytes : allocation->bytes);
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    require((flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP |
                       CU_MEMHOSTALLOC_WRITECOMBINED)) == 0);
    if (bytes == 0)
      given(pointer) = nullptr;
    else // With unified addressing, all pinned memory is mapped.
      allocate(pointer, MemoryKind::Pinned, bytes, flags | CU_MEMHOSTALLOC_DEVICEMAP);
  });
}

CUresult cuMemAllocHost_v2(void** pointer, size_t bytes) {
  return cuMemHostAlloc(pointer, bytes, 0);
}

CUresult cuMemFreeHost(void* pointer) {
  return guarded([&] {
    if (pointer == nullptr) return;
    currentContext();
    release(pointer, MemoryKind::Pinned);
  });
}

CUresult cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    Context& context = currentContext();
    require(pointer != nullptr && bytes > 0);
    require((flags & ~(CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                       CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY)) == 0);
    requireSupport("host_register_supported", "registering of host memory");
    Driver::get().captures.refuseIfUnsafe("registering memory");
    Driver::get().allocations.registerHost(context, static_cast<std::byte*>(pointer), bytes,
                                           (flags & CU_MEMHOSTREGISTER_PORTABLE) |
                                               CU_MEMHOSTALLOC_DEVICEMAP,
                                           (flags & CU_MEMHOSTREGISTER_READ_ONLY) != 0);
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return guarded([&] { release(pointer, MemoryKind::Registered); });
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* address, void* pointer, unsigned flags) {
  return guarded([&] {
    hostAllocationAt(pointer);
    require(flags == 0);
    requireSupport("can_map_host_memory", "mapped host memory");
    given(address) = reinterpret_cast<CUdeviceptr>(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return guarded([&] {
    const auto allocation = hostAllocationAt(pointer);
    require(allocation->onHost());
    given(flags) = allocation->flags;
  });
}

} // extern "C"

HEDDLE_ALIAS(cuMemHostRegister, cuMemHostRegister_v2, 3)
