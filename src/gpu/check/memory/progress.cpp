#include "gpu/check/memory/progress.h"

#include "gpu/real_driver.h"

namespace heddle::gpu {
namespace {

std::atomic<Progress::Ticket> tickets = 1;

/// When the host is further ahead than this, a stream's last event is moved along.
constexpr size_t mostMarks = 64;

} // namespace

Progress::Ticket Progress::nextTicket() { return tickets; }

Progress::Ticket Progress::begin() { return *unfinished_.insert(unfinished_.end(), tickets++); }

void Progress::queued(Ticket ticket, const Queue& queue) {
  const InContext inside(queue.context);
  auto& [streams, spareEvents, unmarked] = contexts_[queue.context];
  std::deque<Mark>& marks = streams[queue.id];
  const bool isNew = marks.size() < mostMarks;
  CUresult result = CUDA_SUCCESS;
  if (isNew && spareEvents.empty()) {
    CUevent made = nullptr;
    result = HEDDLE_REAL(cuEventCreate)(&made, CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS) spareEvents.push_back(made);
  }
  if (result == CUDA_SUCCESS)
    result =
        HEDDLE_REAL(cuEventRecord)(isNew ? spareEvents.back() : marks.back().event, queue.stream);
  if (result != CUDA_SUCCESS) {
    // It is not known to have ended until its context has, which errs on the safe side.
    failure_ = result;
    unmarked.push_back(ticket);
    return;
  }
  if (isNew) {
    marks.push_back({spareEvents.back()});
    spareEvents.pop_back();
  }
  marks.back().tickets.push_back(ticket);
}

void Progress::poll() {
  for (auto& [context, lanes] : contexts_) {
    if (lanes.streams.empty()) continue;
    const InContext inside(context);
    poll(lanes);
  }
}

void Progress::poll(Lanes& lanes) {
  for (auto& [stream, marks] : lanes.streams)
    for (; !marks.empty(); marks.pop_front()) {
      const CUresult result = HEDDLE_REAL(cuEventQuery)(marks.front().event);
      if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY) failure_ = result;
      if (result != CUDA_SUCCESS) break;
      for (const Ticket ticket : marks.front().tickets) unfinished_.erase(ticket);
      lanes.spareEvents.push_back(marks.front().event);
    }
  std::erase_if(lanes.streams, [](const auto& entry) { return entry.second.empty(); });
}

void Progress::ended(const Context& context) {
  const auto lanes = contexts_.extract(context);
  if (!lanes) return;
  for (const Ticket ticket : lanes.mapped().unmarked) unfinished_.erase(ticket);
  for (const auto& [stream, marks] : lanes.mapped().streams)
    for (const Mark& mark : marks)
      for (const Ticket ticket : mark.tickets) unfinished_.erase(ticket);
}

} // namespace heddle::gpu
