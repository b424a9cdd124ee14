#include "gpu/spans.h"

#include "gpu/patience.h"
#include "gpu/real_driver.h"

#include <algorithm>
#include <utility>

namespace heddle::gpu {
namespace {

/// Bounds the events of a program that never synchronises.
constexpr size_t spansPerCollection = 32;

/// While any stream is being captured, asking about an event would otherwise ruin the capture.
class RelaxedCapture {
public:
  RelaxedCapture() { HEDDLE_REAL(cuThreadExchangeStreamCaptureMode)(&mode_); }
  ~RelaxedCapture() { HEDDLE_REAL(cuThreadExchangeStreamCaptureMode)(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

bool isAlive(const Context& context) {
  unsigned long long id = 0;
  return HEDDLE_REAL(cuCtxGetId)(context.handle, &id) == CUDA_SUCCESS && id == context.id;
}

std::optional<double> usBetween(CUevent from, CUevent to) {
  float milliseconds = 0;
  if (HEDDLE_REAL_AS(cuEventElapsedTime, "cuEventElapsedTime")(&milliseconds, from, to) !=
      CUDA_SUCCESS)
    return std::nullopt;
  return milliseconds * 1e3;
}

} // namespace

CUevent Spans::Lanes::takeEvent() {
  CUevent event = nullptr;
  if (spareEvents.empty()) {
    HEDDLE_REAL(cuEventCreate)(&event, CU_EVENT_DEFAULT);
  } else {
    event = spareEvents.back();
    spareEvents.pop_back();
  }
  return event;
}

std::optional<Span::Times> Spans::Lanes::read(const Span& span) {
  const auto since = [&](CUevent from, CUevent to) {
    return from && to ? usBetween(from, to).value_or(0) : 0;
  };
  const std::optional<double> us = usBetween(span.start, span.stop);
  if (!us) return std::nullopt;
  referenceUs += since(reference, span.start);
  const double stopUs = referenceUs + std::max(*us, 0.0);
  const Span::Times times{referenceUs, stopUs, stopUs + std::max(since(span.stop, span.tail), 0.0)};
  for (CUevent event : {std::exchange(reference, span.start), span.stop, span.tail})
    if (event) spareEvents.push_back(event);
  return times;
}

Span Spans::open(const Queue& queue) {
  const std::lock_guard lock(mutex_);
  Lanes& lanes = contexts_[queue.context];
  return {queue, lanes.takeEvent(), lanes.takeEvent()};
}

void Spans::addTail(Span& span) {
  std::unique_lock lock(mutex_);
  span.tail = contexts_[span.queue.context].takeEvent();
  lock.unlock();
  HEDDLE_REAL(cuEventRecord)(span.tail, span.queue.stream);
}

void Spans::close(Span span) {
  std::unique_lock lock(mutex_);
  std::deque<Span>& stream = contexts_[span.queue.context].streams[span.queue.id];
  stream.push_back(std::move(span));
  if (++closedSinceCollection_ < spansPerCollection) return;
  lock.unlock();
  collect();
}

void Spans::collect(std::chrono::microseconds patience, CUcontext only) {
  awaitPatiently([&] { return collectOnce(only); }, patience);
}

void Spans::abandon(CUcontext context) {
  Ended ended;
  std::unique_lock lock(mutex_);
  for (auto& [each, lanes] : contexts_)
    if (!context || each.handle == context) takeAll(std::exchange(lanes, {}), ended);
  lock.unlock();
  passOn(ended);
}

/// True if nothing is left, in that context or in all.
bool Spans::collectOnce(CUcontext only) {
  Ended ended;
  bool done = true;
  {
    const std::lock_guard lock(mutex_);
    const RelaxedCapture relaxed;
    closedSinceCollection_ = 0;
    for (auto entry = contexts_.begin(); entry != contexts_.end();) {
      auto& [context, lanes] = *entry;
      if (!isAlive(context)) {
        takeAll(std::move(lanes), ended);
        entry = contexts_.erase(entry);
        continue;
      }
      takeEnded(lanes, ended);
      if (!lanes.streams.empty() && (!only || only == context.handle)) done = false;
      ++entry;
    }
  }
  passOn(ended);
  return done;
}

void Spans::takeEnded(Lanes& lanes, Ended& ended) {
  for (auto& [stream, spans] : lanes.streams) {
    for (; !spans.empty(); spans.pop_front()) {
      Span& span = spans.front();
      if (HEDDLE_REAL(cuEventQuery)(span.tail ? span.tail : span.stop) == CUDA_ERROR_NOT_READY)
        break;
      const std::optional<Span::Times> times = lanes.read(span);
      ended.emplace_back(std::move(span), times);
    }
  }
  std::erase_if(lanes.streams, [](const auto& entry) { return entry.second.empty(); });
}

void Spans::takeAll(Lanes lanes, Ended& ended) {
  for (auto& [stream, spans] : lanes.streams)
    for (Span& span : spans) ended.emplace_back(std::move(span), std::nullopt);
}

void Spans::passOn(const Ended& ended) {
  for (const auto& [span, times] : ended)
    if (span.done) span.done(times);
}

} // namespace heddle::gpu
