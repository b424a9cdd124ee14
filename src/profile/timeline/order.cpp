#include "profile/timeline/order.h"

#include "base/topological_order.h"
#include "profile/timeline/hazards.h"

#include <set>

namespace heddle::profile::timeline {
namespace {

bool hasSeveralThreads(const Trace& trace) {
  std::set<uint32_t> threads;
  for (const Step& step : trace.steps)
    if (step.kind == Kind::Call) threads.insert(step.thread);
  return threads.size() > 1;
}

/// The C library gives one thread the addresses that another has freed, unseen.
bool isPageable(const Trace& trace, const Step& step, const Touch& touch) {
  if (step.kind != Kind::Copy) return false;
  const Transfer& transfer = trace.transfers[step.detail];
  return (touch.writes ? transfer.to : transfer.from).pageable;
}

void orderByMemory(Trace& trace) {
  Hazards hazards;
  Edges edges;
  std::vector<uint32_t> after;
  for (uint32_t index = 0; index < trace.steps.size(); ++index, after.clear()) {
    const Step& step = trace.steps[index];
    for (const Touch& touch : trace.touches[index]) {
      if (step.kind == Kind::Free) hazards.forget(touch);
      if (!step.onHost() && !isPageable(trace, step, touch))
        hazards.add(index, step.stream, touch, after);
    }
    std::erase_if(after, [&](uint32_t other) { return trace.steps[other].thread == step.thread; });
    after.insert(after.end(), trace.after[index].begin(), trace.after[index].end());
    edges.add(after);
  }
  trace.after = std::move(edges);
}

/// Work cannot be made to wait for other work before that has been asked for.
void orderCalls(Trace& trace) {
  std::multimap<uint32_t, uint32_t> earlierCalls;
  for (uint32_t index = 0; index < trace.steps.size(); ++index) {
    const Step& step = trace.steps[index];
    if (step.onHost() || step.call == noStep) continue;
    for (const uint32_t earlier : trace.after[index])
      if (const Step& other = trace.steps[earlier];
          other.thread != step.thread && other.call < step.call)
        earlierCalls.emplace(step.call, other.call);
  }
  Edges edges;
  std::vector<uint32_t> after;
  for (uint32_t index = 0; index < trace.steps.size(); ++index) {
    after.assign(trace.after[index].begin(), trace.after[index].end());
    for (auto [each, end] = earlierCalls.equal_range(index); each != end; ++each)
      after.push_back(each->second);
    edges.add(after);
  }
  trace.after = std::move(edges);
}

std::vector<uint32_t> settledOrder(const Trace& trace) {
  const auto keyOf = [&](uint32_t index) {
    const Step& step = trace.steps[index];
    // `Trace::stagingOf` looks just behind the call.
    return std::tuple(step.kind != Kind::Staging, step.thread, step.call, step.rank, index);
  };
  const Edges followers = trace.after.reversed();
  return topologicalOrder(
      trace.steps.size(), [&](uint32_t index) { return followers[index]; }, keyOf);
}

} // namespace

void settleOrder(Trace& trace) {
  if (hasSeveralThreads(trace)) {
    orderByMemory(trace);
    orderCalls(trace);
  }
  const std::vector<uint32_t> order = settledOrder(trace);
  std::vector<uint32_t> positions(order.size()), after;
  std::vector<Step> steps;
  steps.reserve(order.size());
  Edges edges;
  Lists<Touch> touches;
  for (const uint32_t index : order) {
    positions[index] = steps.size();
    Step& step = steps.emplace_back(trace.steps[index]);
    if (step.call != noStep) step.call = positions[step.call];
    after.clear();
    for (const uint32_t earlier : trace.after[index]) after.push_back(positions[earlier]);
    edges.add(after);
    touches.add(trace.touches[index]);
  }
  trace.steps = std::move(steps);
  trace.after = std::move(edges);
  trace.touches = std::move(touches);
}

} // namespace heddle::profile::timeline
