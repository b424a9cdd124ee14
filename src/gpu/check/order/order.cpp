#include "gpu/check/order/order.h"

#include "gpu/check/faults.h"
#include "gpu/real_driver.h"
#include "report/host_stack.h"

#include <utility>

namespace heddle::gpu {
namespace {

using check::ActorKind;
using Place = Transfer::Place;

/// What the host has waited for when a transfer's call returns.
enum class Awaited : uint8_t { Nothing, EarlierWork, Transfer };

/// A longer copy from pageable memory cannot be staged ahead of its turn.
constexpr uint64_t mostStagedBytes = 4 << 20;

/// Then the host cannot tell when a transfer happens, and the driver need not wait for it.
bool isHiddenFromHost(const Transfer::Side& side) {
  if (side.place != Place::Device) return side.place == Place::Array;
  unsigned synchronous = 0;
  HEDDLE_REAL(cuPointerGetAttribute)(&synchronous, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, side.start);
  return synchronous == 0;
}

Awaited awaitedBy(const Transfer& transfer) {
  const auto& [to, from] = std::tie(transfer.to, transfer.from);
  const bool isStaged = from && from->place == Place::Pageable;
  if (transfer.isNode) return Awaited::Nothing;
  if (transfer.isAsync) {
    if (from && (to.place == Place::Pageable || (to.isOnHost() && from->isOnHost())))
      return Awaited::Transfer;
    return isStaged && transfer.bytes() > mostStagedBytes ? Awaited::EarlierWork : Awaited::Nothing;
  }
  if (!isHiddenFromHost(to)) return Awaited::Transfer;
  if (isStaged) return Awaited::EarlierWork;
  return !from || isHiddenFromHost(*from) ? Awaited::Nothing : Awaited::Transfer;
}

} // namespace

Order::Order(check::Checker& checker, Allocations& allocations)
    : checker_(checker), allocations_(allocations), clocks_(checker.findings),
      records_(checker, allocations, clocks_) {}

Allocations::Pointer Order::liveAt(uint64_t address) {
  Allocations::Pointer allocation = allocations_.at(address);
  return allocation && !allocation->region->freed ? allocation : nullptr;
}

abi::Turn Order::beginKernel(const Queue& queue, std::span<const Use> uses, KernelFacts facts) {
  collect();
  const auto kernel = clocks_.begin(queue, ActorKind::Kernel, facts.passesFlags);
  std::vector<Use> recorded;
  if (facts.passesFlags) updateWatch();
  for (const Use& use : uses) {
    const check::Region& region = *use.allocation->region;
    if (!checker_.settings.race || region.freed || region.bytes == 0) continue;
    const bool isWatched = mayWatch() && watch_.has(region);
    if (use.writes || isWatched || clocks_.hasStreams()) recorded.push_back(use);
    if (isWatched) watch_.close(region.start, region.end(), use.writes, kernel->stamp);
  }
  if (!recorded.empty())
    kernel->setCall(facts.call.empty() ? report::captureStack() : std::move(facts.call));
  kernel->siteOf = std::move(facts.siteOf);
  return records_.addKernel(queue, kernel, recorded);
}

void Order::foreign(const Queue& queue, Foreign::Kind kind) {
  collect();
  const bool isGap = kind != Foreign::Kind::Prefetch && kind != Foreign::Kind::WriteWord;
  const auto operation = clocks_.begin(queue, ActorKind::Word, isGap);
  if (kind == Foreign::Kind::WriteWord) clocks_.rumour(operation->clock);
  updateWatch();
}

CUresult Order::transfer(const Queue& queue, const Transfer& transfer, const Issue& rest) {
  collect();
  struct Used {
    Allocations::Pointer allocation;
    Span span;
    bool writes = false;
  };
  std::vector<Used> sides;
  // A copy in the default stream is also in that of any other context whose memory it uses.
  bool joinsContexts = false;
  const auto add = [&](const Transfer::Side& side, bool writes) {
    if (side.place == Place::Pageable || side.place == Place::Array) return;
    const auto allocation = liveAt(side.start);
    const auto span = Span::of(transfer, side);
    if (!allocation || !span || span->end() > allocation->region->end()) return;
    sides.push_back({allocation, *span, writes});
    joinsContexts |= side.place == Place::Device && allocation->context != queue.context &&
                     (queue.kind == Queue::Kind::Legacy || !transfer.isAsync);
  };
  if (transfer.from) add(*transfer.from, false);
  add(transfer.to, true);

  const Awaited awaited = awaitedBy(transfer);
  Clocks::Moment known;
  if (awaited == Awaited::EarlierWork) known = clocks_.end(queue);
  const auto operation =
      clocks_.begin(queue, transfer.from ? ActorKind::Copy : ActorKind::Fill, joinsContexts);
  if (awaited == Awaited::Transfer) known = {operation->clock, operation->gaps};
  operation->bytes = transfer.bytes();
  if (!sides.empty()) operation->setCall(report::captureStack());
  if (joinsContexts) updateWatch();
  for (const Used& side : sides) {
    records_.addSpan(&queue, operation, side.allocation, side.span, side.writes);
    watch_.open(side.span.start, side.span.end()); // The driver may copy it on the CPU.
  }

  const CUresult result = rest();
  collect();
  if (result != CUDA_SUCCESS || transfer.bytes() == 0) return result;
  clocks_.reached(known);
  if (awaited != Awaited::Nothing) updateWatch();
  if (!mayWatch() || clocks_.host().knows(operation->stamp)) return result;
  for (const auto& [allocation, span, writes] : sides)
    if (span.isWhole() && !allocation->region->freed)
      watch_.close(span.start, span.end(), writes, operation->stamp);
  return result;
}

void Order::allocated(const Allocating& request, uint64_t address) {
  collect();
  const auto allocation = request.bytes > 0 ? liveAt(address) : nullptr;
  if (!allocation) return;
  if (!request.queue) {
    if (checker_.settings.race && !watch_.add(*allocation->region))
      checker_.findings.log().notice(
          "the host's races with the device in managed memory can be missed: this machine has no "
          "memory protection keys. Check without --gpu to find them");
    return;
  }
  inStreamOrder_.insert(address);
  const auto operation = clocks_.begin(*request.queue, ActorKind::Allocate);
  operation->setCall(report::captureStack());
  records_.addSpan(&*request.queue, operation, allocation, {address, allocation->region->bytes},
                   true);
}

CUresult Order::free(const Freeing& request, const Issue& rest) {
  collect();
  const Allocations::Pointer allocation = request.address != 0 ? liveAt(request.address) : nullptr;
  if (!allocation || allocation->region->start != request.address) return rest();
  const bool waits = inStreamOrder_.erase(request.address) == 0 && !request.queue;
  if (!waits && allocation->region->bytes > 0) {
    const Queue* queue = request.queue ? &*request.queue : nullptr;
    const auto operation = queue != nullptr ? clocks_.begin(*queue, ActorKind::Free)
                                            : clocks_.beginOnHost(ActorKind::Free);
    operation->setCall(report::captureStack());
    records_.addSpan(queue, operation, allocation, {request.address, allocation->region->bytes},
                     true);
  }
  records_.forget(allocation);
  watch_.remove(*allocation->region);

  const CUresult result = rest();
  if (result == CUDA_SUCCESS && waits && request.call != Freeing::Call::Unmap)
    waited({.context = allocation->context});
  return result;
}

void Order::awaited(const Queue& queue, CUevent event) {
  collect();
  clocks_.awaited(queue, event);
  updateWatch();
}

void Order::waited(const Wait& wait) {
  collect();
  clocks_.waited(wait);
  updateWatch();
}

void Order::failed(CUresult result) {
  if (!isFault(result)) return;
  collect();
  clocks_.rumourAll();
  updateWatch();
}

void Order::ending(const Context& context) {
  collect();
  records_.ending(context);
  clocks_.ended(context);
  for (const auto& [start, allocation] : allocations_.all()) {
    if (allocation->context != context || allocation->region->freed) continue;
    watch_.remove(*allocation->region);
  }
  updateWatch();
}

// Until the host has waited for a gap, most of its accesses could be excused. A host function may
// also run on a thread of the driver's that blocks the signal of a fault.
bool Order::mayWatch() const { return clocks_.host().knows(clocks_.rumoured()); }

void Order::updateWatch() { watch_.hostKnows(mayWatch() ? clocks_.host() : clocks_.begun()); }

// Everything that moves a clock calls this first, so the host knows what it did when it touched.
void Order::collect() {
  for (HostWatch::Touch& touch : watch_.takeTouches()) {
    const auto allocation = liveAt(touch.start);
    if (!allocation) continue;
    const auto host = clocks_.beginOnHost(ActorKind::Host);
    host->bytes = std::min(touch.bytes, allocation->region->end() - touch.start);
    host->setCall(std::move(touch.stack));
    records_.addSpan(nullptr, host, allocation, {touch.start, host->bytes}, touch.writes);
  }
  if (watch_.hasLapsed() && !std::exchange(saidWatchLapsed_, true))
    checker_.findings.log().notice(
        "some races between the host and the device can be missed: the host worked so much on "
        "managed or pinned memory beside unfinished work that some pages were no longer watched");
  records_.collect();
}

} // namespace heddle::gpu
