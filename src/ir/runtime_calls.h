// The options of Service::Runtime: the functions that a kernel calls to use the heap or to launch
// more work. Each takes its C arguments, with a structure as its members, and gives one 64-bit
// result.
#pragma once

#include <cstdint>

namespace heddle::ir {

enum class RuntimeCall : uint8_t {
  Malloc,
  AlignedMalloc,
  Free,
  CudaMalloc,
  CudaFree,
  GetParameterBuffer,
  GetParameterBufferV2,
  LaunchDevice,
  LaunchDeviceV2,
  Memcpy,
  Memcpy2D,
  Memcpy3D,
  Memset,
  Memset2D,
  Memset3D,
  CreateHandle, ///< Of a stream or an event.
  Order,        ///< Orders streams, or ends a handle's life. Queued work runs in order anyway.
  GetLastError,
  PeekAtLastError,
  GetErrorName,
  GetErrorString,
  GetDevice,
  GetDeviceCount,
  GetDeviceAttribute,
  GetLimit,
  GetCacheConfig,
  GetSharedMemConfig,
  GetVersion,
  GetFunctionAttributes,
  GetOccupancy,
};

} // namespace heddle::ir
