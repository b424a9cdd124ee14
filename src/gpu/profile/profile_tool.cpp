#include "gpu/profile/profile_tool.h"

#include "gpu/modules/device.h"
#include "gpu/profile/contents.h"
#include "gpu/profile/head_start.h"
#include "gpu/profile/launch_outcome.h"
#include "gpu/profile/process_log.h"
#include "gpu/profile/stream_log.h"
#include "gpu/real_driver.h"
#include "gpu/spans.h"
#include "gpu/work.h"
#include "report/host_stack.h"

#include <fmt/core.h>

#include <list>

namespace heddle::gpu {
namespace {

using timeline::Kind;
using timeline::Point;
using Place = Transfer::Place;

timeline::Side sideOf(const Transfer::Side& side) {
  if (side.isOnHost()) return {.pageable = side.place == Place::Pageable};
  return {.gpu = static_cast<int16_t>(side.device), .managed = side.place == Place::Managed};
}

timeline::Touch touchOf(const Transfer& box, const Transfer::Side& side, bool writes) {
  // One array cannot be told from another, so each use gets addresses that nothing else has.
  static std::atomic<uint64_t> unused = uint64_t{1} << 63;
  const bool isArray = side.place == Place::Array;
  const uint64_t bytes =
      isArray ? box.bytes()
              : (box.depth - 1) * side.slicePitch + (box.height - 1) * side.pitch + box.width;
  const uint64_t start = isArray ? unused.fetch_add(bytes) : side.start;
  return {start, start + bytes, writes};
}

timeline::record::Work workOf(const Transfer& transfer) {
  timeline::record::Work work{.kind = transfer.from ? Kind::Copy : Kind::Fill,
                              .transfer =
                                  timeline::Transfer{sideOf(transfer.from.value_or(transfer.to)),
                                                     sideOf(transfer.to), transfer.bytes(), true},
                              .awaitsOutcome = true};
  if (transfer.from) work.touches.push_back(touchOf(transfer, *transfer.from, false));
  work.touches.push_back(touchOf(transfer, transfer.to, true));
  return work;
}

bool makesHostWait(const Transfer& transfer) {
  if (transfer.isNode) return false;
  if (!transfer.from) return !transfer.isAsync && transfer.to.place == Place::Pinned;
  const bool fromHost = transfer.from->isOnHost(), toHost = transfer.to.isOnHost();
  return transfer.isAsync ? transfer.to.place == Place::Pageable || (fromHost && toHost)
                          : fromHost || toHost;
}

timeline::Reading readingOf(const Context& context, const Span::Times& times) {
  return {context.id, times.startUs, times.stopUs, times.tailUs};
}

CUresult timed(const Span& span, const Issue& issue) {
  HEDDLE_REAL(cuEventRecord)(span.start, span.queue.stream);
  const CUresult result = issue();
  HEDDLE_REAL(cuEventRecord)(span.stop, span.queue.stream);
  return result;
}

class ProfileTool final : public Tool {
public:
  explicit ProfileTool(timeline::Recorder& recorder) : recorder_(recorder), streams_(recorder) {}

  CUresult launch(const Launch& launch, const Issue& issue) override {
    const std::shared_ptr<Kernel> kernel = Kernel::of(launch);
    if (!kernel) return issue();
    const Queue& queue = launch.queue;
    noteDevice(queue.context.device);
    preload(kernel->function);
    Span span = spans_.open(queue);
    auto [result, counting] = counter_.launch(launch, issue, [&](const Issue& chosen) {
      if (!headStart_.give(queue))
        recorder_.notice("the times of short kernels include some of the host's time to launch "
                         "them, as the driver would not run a kernel of Heddle's before them");
      return timed(span, chosen);
    });
    if (counting) {
      if (!counting->isReady()) spans_.addTail(span);
      LaunchOutcome outcome{queue.context, streams_.queued(queue, {.awaitsOutcome = true}),
                            outlineOf(launch, *kernel), std::move(counting)};
      span.done = [this, outcome = std::move(outcome)](std::optional<Span::Times> times) mutable {
        if (!times) return;
        outcome.reading = readingOf(outcome.context, *times);
        if (outcome.counting->isReady()) return outcome.writeTo(recorder_);
        const std::lock_guard lock(mutex_);
        late_.push_back(std::move(outcome));
      };
    }
    spans_.close(std::move(span));
    return result;
  }

  CUresult transfer(const Queue& queue, const Transfer& transfer, const Issue& issue) override {
    if (transfer.bytes() == 0) return issue();
    const report::HostStack stack = report::captureStack();
    const std::optional<size_t> replaced = contents_.before(transfer);
    const CUresult result = measure(queue, issue, [&] {
      timeline::record::Work work = workOf(transfer);
      contents_.after(transfer, replaced, work);
      return streams_.queued(queue, std::move(work), &stack);
    });
    if (result != CUDA_SUCCESS || !makesHostWait(transfer)) return result;
    streams_.waited({queue.context, queue});
    collect(Spans::patienceAfterCopy);
    return result;
  }

  CUresult foreign(const Queue& queue, const Foreign& work, const Issue& issue) override {
    if (work.kind == Foreign::Kind::Unseen)
      recorder_.notice(fmt::format(
          "the timeline has the time of some work, but none of its kernels and copies: {}",
          work.what));
    if (work.kind == Foreign::Kind::Unseen || work.kind == Foreign::Kind::Prefetch)
      return measure(queue, issue, [&] {
        return streams_.queued(queue, {.kind = Kind::Foreign, .awaitsOutcome = true});
      });
    // Waits, and the host's own computing, take no time.
    const CUresult result = issue();
    if (result == CUDA_SUCCESS) streams_.queued(queue, {Kind::Foreign});
    return result;
  }

  CUresult allocate(const Allocating& request) override {
    uint64_t address = 0;
    const CUresult result = request.issue(request.bytes, address);
    if (result != CUDA_SUCCESS || request.bytes == 0) return result;
    if (request.kind == Allocating::Kind::Managed)
      recorder_.notice("the moves of managed memory are not listed; a kernel's measured time "
                       "includes those that it waits for");
    const std::lock_guard lock(mutex_);
    sizes_[address] = request.bytes;
    return result;
  }

  CUresult free(const Freeing& request, const Issue& issue) override {
    // Another thread can be given the address as soon as it is free.
    std::unique_lock lock(mutex_);
    const auto size = sizes_.extract(request.address);
    lock.unlock();
    const CUresult result = issue();
    if (result != CUDA_SUCCESS || !size) return result;
    const bool waits =
        request.call == Freeing::Call::Free || request.call == Freeing::Call::FreeHost;
    if (const auto context = waits ? currentContext() : std::nullopt) waited({*context});
    recorder_.host(
        {.kind = Kind::Free, .touches = {{request.address, request.address + size.mapped()}}});
    return result;
  }

  void created(const Queue& /*queue*/) override {}
  void destroyed(const Queue& queue) override { streams_.destroyed(queue); }
  void recorded(const Queue& queue, CUevent event) override { streams_.recorded(queue, event); }
  void awaited(const Queue& queue, CUevent event) override { streams_.awaited(queue, event); }
  void destroyed(CUevent event) override { streams_.destroyed(event); }

  void waited(const Wait& wait) override {
    streams_.waited(wait);
    collect();
  }

  void failed(CUresult /*result*/) override { collect(); }

  void ending(const Context& context, bool atExit) override {
    if (!atExit) streams_.ended(context);
    collect();
    counter_.ending(context);
    spans_.abandon(context.handle);
    writeLate([&](const LaunchOutcome& each) { return each.context == context; });
  }

private:
  /// If the call succeeds, `log` records its work, and gives the point at which that ends.
  CUresult measure(const Queue& queue, const Issue& issue, const std::function<Point()>& log) {
    noteDevice(queue.context.device);
    Span span = spans_.open(queue);
    const CUresult result = timed(span, issue);
    if (result == CUDA_SUCCESS) {
      span.done = [this, point = log(), context = queue.context](std::optional<Span::Times> times) {
        if (times) recorder_.outcome(point, readingOf(context, *times));
      };
    }
    spans_.close(std::move(span));
    return result;
  }

  /// What has ended goes on record now, in case the process does not live to exit in good order.
  void collect(std::chrono::microseconds patience = {}) {
    spans_.collect(patience);
    writeLate([](const LaunchOutcome& each) { return each.counting->isReady(); });
  }

  template <class IsDue> void writeLate(IsDue isDue) {
    std::list<LaunchOutcome> due;
    std::unique_lock lock(mutex_);
    for (auto each = late_.begin(); each != late_.end();)
      if (const auto one = each++; isDue(*one)) due.splice(due.end(), late_, one);
    lock.unlock();
    for (LaunchOutcome& outcome : due) outcome.writeTo(recorder_);
  }

  /// The report names the first GPU.
  void noteDevice(CUdevice device) {
    const std::lock_guard lock(mutex_);
    if (device == 0 || !devices_.insert(device).second || nameOf(device) == nameOf(0)) return;
    recorder_.notice(fmt::format("GPU {} is of another kind, {}; its times were measured there, "
                                 "but its modelled figures are for the {}",
                                 device, nameOf(device), recorder_.devices()[0]->name));
  }

  timeline::Recorder& recorder_;
  StreamLog streams_;
  Spans spans_;
  Contents contents_;
  HeadStart headStart_;
  LaunchCounter counter_;

  std::mutex mutex_;
  std::list<LaunchOutcome> late_; ///< Timed, and waiting for their counters.
  std::unordered_map<uint64_t, uint64_t> sizes_;
  std::set<CUdevice> devices_;
};

} // namespace

std::unique_ptr<Tool> makeProfileTool() {
  timeline::Recorder* recorder = processLog();
  return recorder ? std::make_unique<ProfileTool>(*recorder) : nullptr;
}

} // namespace heddle::gpu
