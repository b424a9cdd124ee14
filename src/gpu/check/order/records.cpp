// The cells and the spans of `Records`. What it makes of their meetings is in records_races.cpp.
#include "gpu/check/order/records.h"

#include "base/bits.h"
#include "base/error.h"
#include "gpu/patience.h"

namespace heddle::gpu {
namespace {

constexpr size_t mostSpans = 64; ///< For each allocation.
constexpr size_t mostTurns = 8192;
/// Kernels stop using a set of cells early, to leave tags for the marks that go with them.
constexpr uint64_t turnsForKernels = turnsPerRound - 2 * mostSpans;

uint64_t bytesOfRecords(const check::Region& region) {
  const uint64_t words =
      (region.end() + abi::wordBytes - 1) / abi::wordBytes - region.start / abi::wordBytes;
  return alignUp(words * sizeof(uint64_t), uint64_t{256});
}

abi::Extent extentOf(const Allocation& allocation, bool withCells) {
  abi::Extent extent{.start = allocation.region->start, .bytes = allocation.region->bytes};
  if (allocation.codes) extent.codes = allocation.codes->address;
  if (withCells) {
    extent.writes = allocation.cells->address;
    extent.reads = extent.writes + bytesOfRecords(*allocation.region);
  }
  return extent;
}

} // namespace

void Records::Users::add(const Operation& operation, bool writes) {
  all.learn(operation.stamp);
  if (writes) writers.learn(operation.stamp);
}

Records::Usage& Records::usageOf(const Allocations::Pointer& allocation) {
  const auto found = usages_.find(allocation);
  return found != usages_.end() ? found->second : usages_[allocation];
}

bool Records::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    checker_.findings.log().notice(
        fmt::format("some races in global memory can be missed: {}", error.what()));
    return false;
  }
}

// Cells that other streams may use are cleared in a stream of our own, as those could not wait for
// the kernel's. If earlier work may still be writing records, that takes new ones.
bool Records::provideCells(const Queue& queue, const Operation& kernel, Allocation& allocation,
                           Usage& usage) {
  Cells& cells = usage.cells;
  const bool areHere = allocation.cells && cells.context == queue.context;
  if (areHere && nextTurn_ - cells.since < turnsForKernels && kernel.clock.knows(cells.clearedBy))
    return true;
  if (usage.refusals > 0) {
    --usage.refusals;
    return false;
  }

  const bool inPlace = areHere && !clocks_.hasStreams();
  if (!inPlace && !(areHere && clocks_.host().knows(cells.lastWork))) {
    allocation.cells = nullptr;
    allocation.cells =
        allocations_.makeShadow(2 * bytesOfRecords(*allocation.region), "races in global memory");
    allocations_.noteShadowMoved();
  }
  usage.forgotten.all.learn(cells.kernels.all);
  usage.forgotten.writers.learn(cells.kernels.writers);
  cells = {.context = queue.context,
           .since = nextTurn_,
           .clearedBy = inPlace ? kernel.stamp : check::Stamp{}};
  if (allocation.cells &&
      attempt([&] { markers_[queue.context].clear(allocation.cells, inPlace ? &queue : nullptr); }))
    return true;
  allocation.cells = nullptr;
  usage.refusals = turnsPerRound;
  return false;
}

Records::Turn& Records::takeTurn(const OperationPointer& operation) {
  if (turns_.size() == mostTurns) turns_.pop_front();
  return turns_.emplace_back(nextTurn_++, operation);
}

void Records::join(Turn& turn, const Allocation& allocation, Cells& cells) {
  turn.cells.emplace_back(allocation.region->end(), cells.since);
  cells.tags.set(tagOf(turn.number));
}

abi::Turn Records::addKernel(const Queue& queue, const OperationPointer& kernel,
                             std::span<const Use> uses) {
  lastKernel_ = 0;
  std::vector<std::pair<const Use*, Usage*>> given;
  for (const Use& use : uses) {
    Usage& usage = usageOf(use.allocation);
    // Cells are not taken from one context only for another to read.
    const bool areElsewhere = use.allocation->cells && usage.cells.context != queue.context;
    if ((use.writes || !areElsewhere) && provideCells(queue, *kernel, *use.allocation, usage))
      given.emplace_back(&use, &usage);
    noteForgotten(usage, *kernel, use.writes);
    usage.cells.lastWork.learn(kernel->stamp);
  }
  if (given.empty() || !attempt([&] { markers_[queue.context].join(queue); })) return {};

  lastKernel_ = kernel->submission;
  Turn& turn = takeTurn(kernel);
  std::vector<const Cells*> all;
  for (const auto& [use, usage] : given) {
    join(turn, *use->allocation, usage->cells);
    usage->cells.kernels.add(*kernel, use->writes);
    usage->cells.kernel = lastKernel_;
    all.push_back(&usage->cells);
  }
  std::ranges::sort(turn.cells);
  const abi::Turn described = describe(turn, all);

  for (const auto& [use, usage] : given)
    for (UsedSpan& used : usage->spans)
      if (used.markedSince != usage->cells.since && (used.writes || use->writes) &&
          !kernel->mayBeOrdered(*used.operation))
        mark(&queue, *kernel, *use->allocation, *usage, used);
  return described;
}

abi::Extent Records::extentFor(const Allocations::Pointer& allocation) const {
  const auto found = usages_.find(allocation);
  return extentOf(*allocation, allocation->cells && lastKernel_ != 0 && found != usages_.end() &&
                                   found->second.cells.kernel == lastKernel_);
}

void Records::addSpan(const Queue* queue, const OperationPointer& operation,
                      const Allocations::Pointer& allocation, const Span& span, bool writes) {
  Usage& usage = usageOf(allocation);
  noteForgotten(usage, *operation, writes);
  const auto useOf = [](bool isWrite) { return isWrite ? check::Use::Write : check::Use::Read; };
  for (const UsedSpan& other : usage.spans) {
    if ((!writes && !other.writes) || operation->mayBeOrdered(*other.operation)) continue;
    // That matters only if something uses the memory, which has a finding of its own.
    if (operation->kind == check::ActorKind::Free &&
        other.operation->kind == check::ActorKind::Allocate)
      continue;
    if (const auto common = span.firstCommon(other.span))
      judge(*operation, *other.operation,
            {{operation, useOf(writes)}, {other.operation, useOf(other.writes)}, *common});
  }

  std::erase_if(usage.spans, [&](const UsedSpan& other) {
    const check::Stamp stamp = other.operation->stamp;
    return clocks_.host().knows(stamp) ||
           ((writes || !other.writes) && operation->clock.knows(stamp) && span.covers(other.span));
  });
  if (usage.spans.size() == mostSpans) {
    usage.forgotten.add(*usage.spans.front().operation, usage.spans.front().writes);
    usage.spans.erase(usage.spans.begin());
  }
  UsedSpan& used = usage.spans.emplace_back(operation, span, writes);

  // A kernel that fills the GPU and polls for this very transfer would never let the mark run.
  if (allocation->cells && usage.cells.kernels.mayRaceWith(operation->clock, writes) &&
      operation->clock.knows(*operation->rumoured))
    mark(queue, *operation, *allocation, usage, used);
}

// Whichever of the mark and a kernel runs later finds the other's records, so any stream would do.
// `beside` is what is about to go into the queue.
void Records::mark(const Queue* queue, const Operation& beside, const Allocation& allocation,
                   Usage& usage, UsedSpan& used) {
  Cells& cells = usage.cells;
  Marker& marker = markers_[cells.context];
  if (!marker.isLoaded() && !clocks_.host().knows(clocks_.rumoured())) return;
  if (nextTurn_ - cells.since >= turnsPerRound || !beside.clock.knows(cells.clearedBy))
    return noteLapse();
  if (queue != nullptr && queue->context != cells.context) queue = nullptr;
  if (queue != nullptr) cells.lastWork.learn(beside.stamp);

  Turn& turn = takeTurn(used.operation);
  turn.writes = used.writes;
  join(turn, allocation, cells);
  used.markedSince = cells.since;
  const InContext inside(cells.context);
  const std::array<const Cells*, 1> all{&cells};
  attempt([&] {
    marker.mark(
        {allocation.cells, extentOf(allocation, true), used.span, used.writes, describe(turn, all)},
        queue);
  });
}

void Records::ending(const Context& context) {
  if (const auto found = markers_.find(context); found != markers_.end()) {
    const InContext inside(context);
    awaitPatiently([&] { return found->second.isIdle(); }, std::chrono::seconds(2));
    collect();
    markers_.erase(found);
  }
  // Portable and managed memory can outlive the context that has its cells.
  std::erase_if(usages_, [&](const auto& entry) {
    const Allocations::Pointer allocation = entry.first.lock();
    if (allocation && entry.second.cells.context == context) allocation->cells = nullptr;
    return !allocation || allocation->context == context;
  });
  allocations_.noteShadowMoved();
}

} // namespace heddle::gpu
