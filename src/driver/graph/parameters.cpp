#include "driver/graph/parameters.h"

#include "base/bits.h"
#include "driver/current.h"
#include "driver/driver.h"
#include "driver/event.h"
#include "driver/graph/graph.h"
#include "driver/transfer_requests.h"

#include <algorithm>
#include <cstring>

namespace heddle::driver {
namespace {

Context& contextOr(CUcontext handle) {
  return handle != nullptr ? *Driver::get().contexts.get(handle) : currentContext();
}

/// The work of the one transfer that `call` puts in a stream. Capturing it gives a node the same
/// checks and forms as the call has.
template <class Call> NodeWork captured(CUcontext context, Call call) {
  Driver& driver = Driver::get();
  const auto stream =
      std::make_shared<Stream>(contextOr(context).shared_from_this(), CU_STREAM_NON_BLOCKING, 0);
  const auto graph = std::make_shared<Graph>();
  driver.captures.beginUnseen(*stream, graph);
  const CUresult result = call(driver.streams.add(stream));
  driver.streams.remove(stream->handle());
  driver.captures.abandon(*stream);
  require(result == CUDA_SUCCESS, result);
  require(graph->nodes().size() == 1);
  return driver.nodes.remove(graph->nodes().front()->handle())->work;
}

/// The leading fields of a later version of a description.
template <class First, class Later> First firstPart(const Later& later) {
  static_assert(sizeof(First) <= sizeof(Later));
  First first;
  std::memcpy(&first, &later, sizeof first);
  return first;
}

} // namespace

NodeWork workOf(const CUDA_KERNEL_NODE_PARAMS& parameters) {
  const auto& [function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, arguments, extra,
               kernel, context] = parameters;
  const CUlaunchConfig config{gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes};
  const auto known = Driver::get().functions.find(function);
  KernelCall call =
      describeCall(function != nullptr ? function : reinterpret_cast<CUfunction>(kernel), config,
                   known ? known->context() : contextOr(context));
  call.takeParameters(arguments, extra);
  call.function->requireFitting(call.function->meaningOf(call.shape));
  return call;
}

NodeWork workOf(const CUDA_MEMCPY3D& description, CUcontext context) {
  NodeWork work =
      captured(context, [&](CUstream stream) { return cuMemcpy3DAsync(&description, stream); });
  work.as<CopyWork>().description = description;
  return work;
}

NodeWork workOf(const CUDA_MEMSET_NODE_PARAMS& parameters, CUcontext context) {
  const unsigned size = parameters.elementSize;
  Box box{0, parameters.height};
  require((size == 1 || size == 2 || size == 4) &&
          !__builtin_mul_overflow(parameters.width, size, &box.width));
  return captured(context, [&](CUstream stream) {
    return guarded([&] {
      requestFill({parameters.dst, true, parameters.pitch}, box,
                  parameters.value & lowBits(8 * size), size, stream);
    });
  });
}

NodeWork workOf(const CUDA_HOST_NODE_PARAMS& parameters) {
  require(parameters.fn != nullptr);
  return parameters;
}

NodeWork workOf(const CUDA_BATCH_MEM_OP_NODE_PARAMS& parameters) {
  require(parameters.paramArray != nullptr && parameters.count > 0 && parameters.flags == 0);
  return WordWork{WordOperations({parameters.paramArray, parameters.count}),
                  contextOr(parameters.ctx).handle()};
}

NodeWork workOf(const CUgraphNodeParams& parameters) {
  const Driver& driver = Driver::get();
  switch (parameters.type) {
  case CU_GRAPH_NODE_TYPE_EMPTY: return EmptyWork{};
  case CU_GRAPH_NODE_TYPE_KERNEL:
    return workOf(firstPart<CUDA_KERNEL_NODE_PARAMS>(parameters.kernel));
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    require(parameters.memcpy.flags == 0);
    return workOf(parameters.memcpy.copyParams, parameters.memcpy.copyCtx);
  case CU_GRAPH_NODE_TYPE_MEMSET:
    return workOf(firstPart<CUDA_MEMSET_NODE_PARAMS>(parameters.memset), parameters.memset.ctx);
  case CU_GRAPH_NODE_TYPE_HOST: return workOf(firstPart<CUDA_HOST_NODE_PARAMS>(parameters.host));
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    return WaitWork{driver.events.get(parameters.eventWait.event)};
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    return RecordWork{driver.events.get(parameters.eventRecord.event)};
  case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    return AllocateWork{
        GraphMemory::create(firstPart<CUDA_MEM_ALLOC_NODE_PARAMS>(parameters.alloc))};
  case CU_GRAPH_NODE_TYPE_MEM_FREE: return FreeWork{GraphMemory::at(parameters.free.dptr)};
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    return workOf(firstPart<CUDA_BATCH_MEM_OP_NODE_PARAMS>(parameters.memOp));
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: unimplemented("a node for external semaphores");
  default: refuse(CUDA_ERROR_INVALID_VALUE);
  }
}

CUDA_KERNEL_NODE_PARAMS kernelParametersOf(Node& node) {
  auto& call = node.work.as<KernelCall>();
  node.arguments.clear();
  for (const auto& slot : call.function->kernel()->parameters().slots)
    node.arguments.push_back(call.parameters.data() + slot.offset);
  const Dim3 grid = call.shape.grid;
  const Dim3 block = call.shape.block;
  return {call.function->handle(),
          grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          call.shape.dynamicSharedBytes,
          node.arguments.data(),
          nullptr,
          nullptr,
          call.function->context().handle()};
}

CUDA_MEMCPY3D descriptionOf(const Copy& copy) {
  const auto rowsPerSlice = [&](const Region& region) {
    return copy.box.depth > 1 ? region.slicePitch / region.pitch : copy.box.height;
  };
  return {.srcMemoryType = copy.fromDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
          .srcHost = copy.from.start,
          .srcDevice = reinterpret_cast<CUdeviceptr>(copy.from.start),
          .srcPitch = std::max(copy.from.pitch, copy.box.width),
          .srcHeight = rowsPerSlice(copy.from),
          .dstMemoryType = copy.toDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
          .dstHost = copy.to.start,
          .dstDevice = reinterpret_cast<CUdeviceptr>(copy.to.start),
          .dstPitch = std::max(copy.to.pitch, copy.box.width),
          .dstHeight = rowsPerSlice(copy.to),
          .WidthInBytes = copy.box.width,
          .Height = copy.box.height,
          .Depth = copy.box.depth};
}

CUDA_MEMSET_NODE_PARAMS parametersOf(const Fill& fill) {
  return {
      reinterpret_cast<CUdeviceptr>(fill.to.start), fill.to.pitch,  fill.value, fill.elementBytes,
      fill.box.width / fill.elementBytes,           fill.box.height};
}

} // namespace heddle::driver
