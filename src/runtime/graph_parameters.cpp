#include "runtime/graph_parameters.h"

#include "runtime/arrays.h"
#include "runtime/copy_descriptions.h"
#include "runtime/registry.h"

#include <bit>

namespace heddle::runtime {
namespace {

void* pointerIn(CUmemorytype type, const void* host, CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_ARRAY) return nullptr;
  return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : reinterpret_cast<void*>(device);
}

cudaMemcpyKind kindOf(CUmemorytype to, CUmemorytype from) {
  const auto onDevice = [](CUmemorytype type) {
    return type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_ARRAY;
  };
  if (onDevice(to)) return onDevice(from) ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice;
  if (onDevice(from)) return cudaMemcpyDeviceToHost;
  return to == CU_MEMORYTYPE_HOST && from == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost
                                                                : cudaMemcpyDefault;
}

} // namespace

CUgraphNodeParams driverNode(const cudaGraphNodeParams* node) {
  auto converted = std::bit_cast<CUgraphNodeParams>(given(node));
  switch (node->type) {
  case cudaGraphNodeTypeKernel: return driverNode(alike<cudaKernelNodeParams>(&node->kernel));
  case cudaGraphNodeTypeMemcpy:
    require(node->memcpy.flags == 0);
    return driverNode(&node->memcpy.copyParams);
  case cudaGraphNodeTypeMemset: converted.memset.ctx = currentContext(); break;
  case cudaGraphNodeTypeConditional: converted.conditional.ctx = currentContext(); break;
  default: break;
  }
  return converted;
}

CUgraphNodeParams driverNode(const cudaKernelNodeParams* kernel) {
  const auto& [function, grid, block, sharedBytes, arguments, extra] = given(kernel);
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL,
          .kernel = {functionFor(function), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                     sharedBytes, arguments, extra}};
}

CUgraphNodeParams driverNode(const cudaMemcpy3DParms* copy) {
  return {.type = CU_GRAPH_NODE_TYPE_MEMCPY,
          .memcpy = {.copyCtx = currentContext(), .copyParams = driverCopy(given(copy))}};
}

CUgraphNodeParams driverNode(const cudaMemsetParams* fill) {
  const auto& [start, pitch, value, elementBytes, width, height] = given(fill);
  return {
      .type = CU_GRAPH_NODE_TYPE_MEMSET,
      .memset = {addressOf(start), pitch, value, elementBytes, width, height, currentContext()}};
}

CUgraphNodeParams driverNode(const cudaHostNodeParams* host) {
  return {.type = CU_GRAPH_NODE_TYPE_HOST, .host = {given(host).fn, host->userData}};
}

CUgraphNodeParams driverNode(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy{
      .srcPtr = {const_cast<void*>(from)}, .dstPtr = {to}, .extent = {bytes, 1, 1}, .kind = kind};
  return driverNode(&copy);
}

CUgraphNodeParams driverNode(const void* symbol, const void* from, size_t bytes, size_t offset,
                             cudaMemcpyKind kind, std::true_type) {
  return driverNode(partOfSymbol(symbol, offset, bytes, kind, cudaMemcpyHostToDevice), from, bytes,
                    kind);
}

CUgraphNodeParams driverNode(void* to, const void* symbol, size_t bytes, size_t offset,
                             cudaMemcpyKind kind, std::false_type) {
  return driverNode(to, partOfSymbol(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost), bytes,
                    kind);
}

cudaKernelNodeParams runtimeKernel(const CUDA_KERNEL_NODE_PARAMS& kernel) {
  return {const_cast<void*>(Registry::get().hostAddressOf(kernel.func)),
          {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
          {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
          kernel.sharedMemBytes,
          kernel.kernelParams,
          kernel.extra};
}

// With an array, the runtime counts both sides' columns in its elements, and not in bytes.
cudaMemcpy3DParms runtimeCopy(const CUDA_MEMCPY3D& copy) {
  CUarray from = copy.srcMemoryType == CU_MEMORYTYPE_ARRAY ? copy.srcArray : nullptr;
  CUarray to = copy.dstMemoryType == CU_MEMORYTYPE_ARRAY ? copy.dstArray : nullptr;
  const size_t unit = from || to ? elementBytesOf(from ? from : to) : 1;
  return {reinterpret_cast<cudaArray_t>(from),
          {copy.srcXInBytes / unit, copy.srcY, copy.srcZ},
          {pointerIn(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcPitch,
           copy.srcPitch, copy.srcHeight},
          reinterpret_cast<cudaArray_t>(to),
          {copy.dstXInBytes / unit, copy.dstY, copy.dstZ},
          {pointerIn(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstPitch,
           copy.dstPitch, copy.dstHeight},
          {copy.WidthInBytes / unit, copy.Height, copy.Depth},
          kindOf(copy.dstMemoryType, copy.srcMemoryType)};
}

} // namespace heddle::runtime
