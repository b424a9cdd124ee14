// Entry points that say what an address points into.
#include "driver/context.h"
#include "driver/driver.h"

#include <cstring>

using namespace heddle;
using namespace heddle::driver;

namespace {

/// For memory that CUDA does not know, `allocation` is null and the answer is a default.
void answer(void* result, CUpointer_attribute which, const Allocation* allocation,
            CUdeviceptr address) {
  require(result != nullptr);
  const auto put = [&]<class T>(T value) { std::memcpy(result, &value, sizeof value); };
  static const Allocation* const nothing = new Allocation();
  const bool known = allocation != nullptr;
  const Allocation& found = known ? *allocation : *nothing;
  const auto place =
      found.origin == Origin::Mapping ? Driver::get().virtualMemory.placeAt(address) : std::nullopt;

  switch (which) {
  case CU_POINTER_ATTRIBUTE_CONTEXT: return put(known ? found.context->handle() : nullptr);
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    if (!known) return put(0U);
    return put(found.onHost() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    return put(known || Driver::get().settings.pageable ? address : 0);
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    return put(known && found.kind == MemoryKind::Device ? 0 : address);
  case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return put(int{found.syncMemops});
  case CU_POINTER_ATTRIBUTE_BUFFER_ID:
  case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return put(known ? found.id : 0);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED: return put(int{found.kind == MemoryKind::Managed});
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    if (place && !found.onHost()) return put(place->properties.location.id);
    return put(known ? found.context->device().ordinal() : CU_DEVICE_INVALID);
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    return put(place ? place->reservation.start : found.address());
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return put(place ? place->reservation.bytes : found.bytes);
  case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
    return put(place ? place->mapping.start : found.address());
  case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return put(place ? place->mapping.bytes : found.bytes);
  case CU_POINTER_ATTRIBUTE_MAPPED: return put(int{known});
  case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
    if (found.readOnly) return put(CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ);
    return put(known ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE
                     : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE);
  case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    return put(int{known && found.canBeOpened()});
  case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
  case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return put(0);
  case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    if (found.pool) return put(found.pool->properties().handleTypes);
    return put(place ? place->properties.requestedHandleTypes : CU_MEM_HANDLE_TYPE_NONE);
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return put(found.pool ? found.pool->handle() : nullptr);
  case CU_POINTER_ATTRIBUTE_P2P_TOKENS: unimplemented("CU_POINTER_ATTRIBUTE_P2P_TOKENS");
  }
  refuse(CUDA_ERROR_INVALID_VALUE);
}

} // namespace

extern "C" {

CUresult cuPointerGetAttribute(void* result, CUpointer_attribute which, CUdeviceptr address) {
  return guarded([&] {
    const auto allocation = Driver::get().allocationAt(address);
    require(allocation != nullptr);
    require(which != CU_POINTER_ATTRIBUTE_HOST_POINTER || allocation->kind != MemoryKind::Device);
    answer(result, which, allocation.get(), address);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* which, void** results,
                                CUdeviceptr address) {
  return guarded([&] {
    const auto allocation = Driver::get().allocationAt(address);
    require(which != nullptr && results != nullptr);
    for (unsigned i = 0; i < count; ++i) answer(results[i], which[i], allocation.get(), address);
  });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute which, CUdeviceptr address) {
  return guarded([&] {
    const auto allocation = Driver::get().allocationAt(address);
    require(allocation != nullptr && which == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    allocation->syncMemops = given(static_cast<const int*>(value)) != 0;
  });
}

} // extern "C"
