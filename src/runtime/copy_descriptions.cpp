#include "runtime/copy_descriptions.h"

#include "runtime/arrays.h"
#include "runtime/registry.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

/// `onDevice` is the direction between host and device that has this side on the device.
CUmemorytype typeOf(bool isArray, cudaMemcpyKind kind, cudaMemcpyKind onDevice) {
  if (isArray) return CU_MEMORYTYPE_ARRAY;
  return kind == onDevice || kind == cudaMemcpyDeviceToDevice ? CU_MEMORYTYPE_DEVICE
                                                              : CU_MEMORYTYPE_UNIFIED;
}

/// The fields that the driver's 2-D and 3-D descriptions share.
template <class Description>
Description describe(const Rows& to, const Rows& from, size_t width, size_t height,
                     cudaMemcpyKind kind) {
  Description description{};
  description.dstMemoryType = typeOf(to.array.has_value(), kind, cudaMemcpyHostToDevice);
  description.dstDevice = addressOf(to.start);
  description.dstArray = driverArray(to.array.value_or(nullptr));
  description.dstPitch = to.pitch;
  description.dstXInBytes = to.x;
  description.dstY = to.y;
  description.srcMemoryType = typeOf(from.array.has_value(), kind, cudaMemcpyDeviceToHost);
  description.srcDevice = addressOf(from.start);
  description.srcArray = driverArray(from.array.value_or(nullptr));
  description.srcPitch = from.pitch;
  description.srcXInBytes = from.x;
  description.srcY = from.y;
  description.WidthInBytes = width;
  description.Height = height;
  return description;
}

size_t inBytes(size_t elements, size_t elementBytes) {
  size_t bytes = 0;
  require(!__builtin_mul_overflow(elements, elementBytes, &bytes));
  return bytes;
}

/// One side of a 3-D copy, with the size of its elements if it is an array.
struct Volume {
  Rows rows;
  size_t elementBytes = 0;

  Volume(cudaArray_t array, const cudaPitchedPtr& memory, cudaPos at, cudaExtent extent) {
    require((array != nullptr) != (memory.ptr != nullptr));
    if (array != nullptr) {
      elementBytes = elementBytesOf(driverArray(array));
      rows = Rows::in(array, at.x, at.y);
      return;
    }
    if (extent.height > 1 || extent.depth > 1)
      require(extent.width <= memory.pitch, cudaErrorInvalidPitchValue);
    if (extent.depth > 1) require(extent.height <= memory.ysize, cudaErrorInvalidPitchValue);
    rows = {memory.ptr, memory.pitch, std::nullopt, at.x, at.y};
  }
};

} // namespace

void requireDirection(const Rows& to, const Rows& from, cudaMemcpyKind kind) {
  const bool toHost = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
  const bool fromHost = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault && !(to.array && toHost) &&
              !(from.array && fromHost),
          cudaErrorInvalidMemcpyDirection);
}

CUresult copyRows(const Rows& to, const Rows& from, size_t width, size_t height,
                  cudaMemcpyKind kind, When when) {
  requireDirection(to, from, kind);
  for (const Rows& side : {to, from}) {
    if (!side.array)
      require(height <= 1 || width <= side.pitch, cudaErrorInvalidPitchValue);
    else if (width > 0 && height > 0)
      require(*side.array != nullptr, cudaErrorInvalidResourceHandle);
  }
  const auto description = describe<CUDA_MEMCPY2D>(to, from, width, height, kind);
  return dispatch(HEDDLE_ON_DEFAULT_STREAM(cuMemcpy2DUnaligned_v2), cuMemcpy2DAsync, when,
                  &description);
}

CUDA_MEMCPY3D driverCopy(const cudaMemcpy3DParms& copy) {
  requireDirection({}, {}, copy.kind);
  const cudaExtent extent = copy.extent;
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0)
    return describe<CUDA_MEMCPY3D>({}, {}, 0, 0, copy.kind);

  const Volume to(copy.dstArray, copy.dstPtr, copy.dstPos, extent);
  const Volume from(copy.srcArray, copy.srcPtr, copy.srcPos, extent);
  require(!to.rows.array || copy.kind != cudaMemcpyDeviceToHost);
  require(!from.rows.array ||
          (copy.kind != cudaMemcpyHostToDevice && copy.kind != cudaMemcpyHostToHost));
  require(!to.rows.array || !from.rows.array || to.elementBytes == from.elementBytes);
  // If an array takes part, the positions on both sides are counted in its elements, as on an
  // H100. NVIDIA's manual says bytes for a pointer.
  const size_t elementBytes = std::max({to.elementBytes, from.elementBytes, size_t{1}});
  auto description = describe<CUDA_MEMCPY3D>(
      to.rows, from.rows, inBytes(extent.width, elementBytes), extent.height, copy.kind);
  description.dstXInBytes = inBytes(copy.dstPos.x, elementBytes);
  description.srcXInBytes = inBytes(copy.srcPos.x, elementBytes);
  description.Depth = extent.depth;
  description.dstHeight = copy.dstPtr.ysize;
  description.dstZ = copy.dstPos.z;
  description.srcHeight = copy.srcPtr.ysize;
  description.srcZ = copy.srcPos.z;
  return description;
}

void* partOfSymbol(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
                   cudaMemcpyKind usual) {
  const DeviceRange variable = Registry::get().variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  return reinterpret_cast<void*>(variable.address + offset);
}

} // namespace heddle::runtime
