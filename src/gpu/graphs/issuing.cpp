#include "gpu/graphs/issuing.h"

#include "gpu/calls.h"
#include "gpu/contexts.h"
#include "gpu/foreign.h"
#include "gpu/transfers.h"

namespace heddle::gpu::node {
namespace {

using Place = Transfer::Place;

Transfer described(Transfer transfer, const Queue& queue) {
  transfer.isNode = true;
  return placed(transfer, queue, true);
}

Transfer transferOf(const Fill& fill, const Queue& queue) {
  return described(fillOf(fill.dst, fill.width * fill.elementSize, fill.height, fill.pitch), queue);
}

CUresult copyAsGraph(const Copy& copy, const Queue& queue) {
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  CUgraphExec executable = nullptr;
  CUresult result = HEDDLE_REAL(cuGraphCreate)(&graph, 0);
  if (result == CUDA_SUCCESS)
    result =
        HEDDLE_REAL(cuGraphAddMemcpyNode)(&node, graph, nullptr, 0, &copy, queue.context.handle);
  if (result == CUDA_SUCCESS)
    result = HEDDLE_REAL(cuGraphInstantiateWithFlags)(&executable, graph, 0);
  if (result == CUDA_SUCCESS) result = HEDDLE_REAL(cuGraphLaunch)(executable, queue.stream);
  if (executable) HEDDLE_REAL(cuGraphExecDestroy)(executable);
  if (graph) HEDDLE_REAL(cuGraphDestroy)(graph);
  return result;
}

// A stream's own copy would read pageable memory at once, or make the host wait for it.
bool isPlain(const Transfer& copy, Place from) {
  const Place to = copy.to.place;
  const auto isLinear = [](Place place) {
    return place != Place::Pageable && place != Place::Array;
  };
  return copy.bytes() == copy.width && isLinear(to) && isLinear(from) &&
         (to != Place::Pinned || from != Place::Pinned);
}

struct Issuer {
  const Queue& queue;
  CUstream stream = queue.stream;

  CUresult operator()(const Nothing& /*nothing*/) const { return CUDA_SUCCESS; }

  CUresult operator()(Call& call) const {
    std::vector<void*> parameters;
    parameters.reserve(call.offsets.size());
    for (const uint32_t offset : call.offsets) parameters.push_back(&call.arguments[offset]);
    Launch launch = call.launch;
    launch.queue = queue;
    launch.parameters = parameters.empty() ? nullptr : parameters.data();
    const CUlaunchConfig config = launch.config();
    return submit(launch, [&] {
      return HEDDLE_REAL(cuLaunchKernelEx)(&config, launch.function, launch.parameters, nullptr);
    });
  }

  CUresult operator()(Copy& copy) const {
    const Transfer transfer = described(copyOf(copy), queue);
    const Transfer::Side from = transfer.from.value();
    return submit(queue, transfer, [&] {
      if (!isPlain(transfer, from.place)) return copyAsGraph(copy, queue);
      return HEDDLE_REAL(cuMemcpyAsync)(transfer.to.start, from.start, transfer.width, stream);
    });
  }

  CUresult operator()(Fill& fill) const {
    const auto with = [&](auto& inLine, auto& inRows) {
      if (fill.height == 1) return inLine(fill.dst, fill.value, fill.width, stream);
      return inRows(fill.dst, fill.pitch, fill.value, fill.width, fill.height, stream);
    };
    return submit(queue, transferOf(fill, queue), [&] {
      switch (fill.elementSize) {
      case 1: return with(HEDDLE_REAL(cuMemsetD8Async), HEDDLE_REAL(cuMemsetD2D8Async));
      case 2: return with(HEDDLE_REAL(cuMemsetD16Async), HEDDLE_REAL(cuMemsetD2D16Async));
      default: return with(HEDDLE_REAL(cuMemsetD32Async), HEDDLE_REAL(cuMemsetD2D32Async));
      }
    });
  }

  CUresult operator()(Host& host) const {
    return submit(queue, Foreign{Foreign::Kind::HostFunction},
                  [&] { return HEDDLE_REAL(cuLaunchHostFunc)(stream, host.fn, host.userData); });
  }

  CUresult operator()(Words& words) const {
    return submit(queue, words.operations, [&](CUstreamBatchMemOpParams* one) {
      return HEDDLE_REAL(cuStreamBatchMemOp)(stream, 1, one, words.flags);
    });
  }

  CUresult operator()(Record& record) const {
    const CUresult result = HEDDLE_REAL(cuEventRecord)(record.event, stream);
    if (result == CUDA_SUCCESS) tell([&](Tool& tool) { tool.recorded(queue, record.event); });
    return result;
  }

  CUresult operator()(Await& await) const {
    const CUresult result = HEDDLE_REAL(cuStreamWaitEvent)(stream, await.event, 0);
    if (result == CUDA_SUCCESS) tell([&](Tool& tool) { tool.awaited(queue, await.event); });
    return result;
  }

  /// The rest are obstacles.
  CUresult operator()(const auto& /*work*/) const { return CUDA_ERROR_NOT_SUPPORTED; }
};

} // namespace

std::string_view obstacleTo(const Work& work, const Queue& queue) {
  if (const auto* opaque = std::get_if<Opaque>(&work)) return opaque->what;
  if (std::holds_alternative<Allocate>(work) || std::holds_alternative<Free>(work))
    return "a node that allocates or frees memory (do that outside the graph)";
  const auto* call = std::get_if<Call>(&work);
  const auto* fill = std::get_if<Fill>(&work);
  if ((call && call->launch.queue.context != queue.context) ||
      (fill && hasSeveralContexts() && transferOf(*fill, queue).to.device != queue.context.device))
    return "work in another context than its stream's (make a graph for each)";
  return {};
}

CUresult issue(Work& work, const Queue& queue) { return std::visit(Issuer{queue}, work); }

} // namespace heddle::gpu::node
