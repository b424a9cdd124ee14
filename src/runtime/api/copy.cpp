// Entry points that copy memory.
#include "runtime/copy_descriptions.h"

using namespace heddle;
using namespace heddle::runtime;

namespace {

CUresult copyLinear(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, When when) {
  switch (kind) {
  case cudaMemcpyHostToDevice:
    return dispatch(HEDDLE_ON_DEFAULT_STREAM(cuMemcpyHtoD_v2), cuMemcpyHtoDAsync, when,
                    addressOf(to), from, bytes);
  case cudaMemcpyDeviceToHost:
    return dispatch(HEDDLE_ON_DEFAULT_STREAM(cuMemcpyDtoH_v2), cuMemcpyDtoHAsync, when, to,
                    addressOf(from), bytes);
  case cudaMemcpyDeviceToDevice:
    return dispatch(HEDDLE_ON_DEFAULT_STREAM(cuMemcpyDtoD_v2), cuMemcpyDtoDAsync, when,
                    addressOf(to), addressOf(from), bytes);
  case cudaMemcpyHostToHost:
  case cudaMemcpyDefault:
    return dispatch(HEDDLE_ON_DEFAULT_STREAM(cuMemcpy), cuMemcpyAsync, when, addressOf(to),
                    addressOf(from), bytes);
  }
  refuse(cudaErrorInvalidMemcpyDirection);
}

cudaError_t copy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                   size_t height, cudaMemcpyKind kind, When when = {}) {
  return withContext(
      [&] { return copyRows({to, toPitch}, {from, fromPitch}, width, height, kind, when); });
}

CUresult copyBox(const cudaMemcpy3DParms& copy, When when) {
  const CUDA_MEMCPY3D description = driverCopy(copy);
  return dispatch(HEDDLE_ON_DEFAULT_STREAM(cuMemcpy3D_v2), cuMemcpy3DAsync, when, &description);
}

cudaError_t copy3D(const cudaMemcpy3DParms* copy, When when = {}) {
  return withContext([&] {
    require(copy != nullptr);
    return copyBox(*copy, when);
  });
}

/// With unified addressing, the pointers and arrays say which devices they are on.
cudaError_t copy3D(const cudaMemcpy3DPeerParms* copy, When when = {}) {
  return withContext([&] {
    require(copy != nullptr);
    for (const int device : {copy->dstDevice, copy->srcDevice}) primaryContext(device);
    return copyBox({copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray, copy->dstPos,
                    copy->dstPtr, copy->extent, cudaMemcpyDeviceToDevice},
                   when);
  });
}

cudaError_t copyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                         cudaMemcpyKind kind, When when = {}) {
  return withContext([&] {
    void* to = partOfSymbol(symbol, offset, bytes, kind, cudaMemcpyHostToDevice);
    return copyLinear(to, from, bytes, kind, when);
  });
}

cudaError_t copyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, When when = {}) {
  return withContext([&] {
    const void* from = partOfSymbol(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost);
    return copyLinear(to, from, bytes, kind, when);
  });
}

cudaError_t copyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                     When when = {}) {
  return withContext([&] {
    return dispatch(cuMemcpyPeer, cuMemcpyPeerAsync, when, addressOf(to), primaryContext(toDevice),
                    addressOf(from), primaryContext(fromDevice), bytes);
  });
}

} // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return withContext([&] { return copyLinear(to, from, bytes, kind, std::nullopt); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return withContext([&] { return copyLinear(to, from, bytes, kind, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copy2D(to, toPitch, from, fromPitch, width, height, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy2D(to, toPitch, from, fromPitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return copy3D(copy); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return copy3D(copy, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copyToSymbol(symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyToSymbol(symbol, from, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copyFromSymbol(to, symbol, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copyFromSymbol(to, symbol, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return copyPeer(to, toDevice, from, fromDevice, bytes);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice,
                                size_t bytes, cudaStream_t stream) {
  return copyPeer(to, toDevice, from, fromDevice, bytes, stream);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) { return copy3D(copy); }

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return copy3D(copy, stream);
}

// Both APIs lay out the descriptions of a batch alike.
static_assert(sizeof(cudaMemcpyAttributes) == sizeof(CUmemcpyAttributes) &&
              sizeof(cudaMemcpy3DBatchOp) == sizeof(CUDA_MEMCPY3D_BATCH_OP));

cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes,
                                 size_t count, cudaMemcpyAttributes* attributes, size_t* starts,
                                 size_t attributeCount, cudaStream_t stream) {
  return withContext([&] {
    return cuMemcpyBatchAsync(addressIn(const_cast<void**>(to)),
                              addressIn(const_cast<void**>(from)), const_cast<size_t*>(bytes),
                              count, reinterpret_cast<CUmemcpyAttributes*>(attributes), starts,
                              attributeCount, driverStream(stream));
  });
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies,
                                   unsigned long long flags, cudaStream_t stream) {
  return withContext([&] {
    return cuMemcpy3DBatchAsync(count, reinterpret_cast<CUDA_MEMCPY3D_BATCH_OP*>(copies), flags,
                                driverStream(stream));
  });
}

} // extern "C"

HEDDLE_PER_THREAD(cudaMemcpy, _ptds, 4)
HEDDLE_PER_THREAD(cudaMemcpyAsync, _ptsz, 5)
HEDDLE_PER_THREAD(cudaMemcpy2D, _ptds, 7)
HEDDLE_PER_THREAD(cudaMemcpy2DAsync, _ptsz, 8)
HEDDLE_PER_THREAD(cudaMemcpy3D, _ptds, 1)
HEDDLE_PER_THREAD(cudaMemcpy3DAsync, _ptsz, 2)
HEDDLE_PER_THREAD(cudaMemcpyToSymbol, _ptds, 5)
HEDDLE_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, 6)
HEDDLE_PER_THREAD(cudaMemcpyFromSymbol, _ptds, 5)
HEDDLE_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, 6)
HEDDLE_PER_THREAD(cudaMemcpy3DPeer, _ptds, 1)
HEDDLE_PER_THREAD(cudaMemcpy3DPeerAsync, _ptsz, 2)
HEDDLE_PER_THREAD(cudaMemcpyBatchAsync, _ptsz, 8)
HEDDLE_PER_THREAD(cudaMemcpy3DBatchAsync, _ptsz, 4)
