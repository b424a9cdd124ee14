#include "driver/checked_order.h"

#include "check/host/host_touches.h"
#include "driver/context.h"
#include "driver/driver.h"
#include "driver/profiled.h"
#include "driver/threads.h"

namespace heddle::driver {

void addClaims(std::vector<check::Claim>& claims, const Operation& operation) {
  const auto& touches = Driver::get().hostTouches;
  if (!touches) return;
  const auto add = [&](const Region& region, Box box, bool writes) {
    touches->addClaim(claims, reinterpret_cast<uint64_t>(region.start), region.span(box), writes);
  };
  if (const auto* launch = std::get_if<machine::Launch>(&operation))
    touches->addGuesses(claims, launch->parameters);
  if (const auto* library = std::get_if<LibraryCall>(&operation))
    touches->addGuesses(claims, library->routine->arguments);
  if (const auto* fill = std::get_if<Fill>(&operation)) add(fill->to, fill->box, true);
  if (const auto* copy = std::get_if<Copy>(&operation)) {
    add(copy->from, copy->box, false);
    add(copy->to, copy->box, true);
  }
  if (const auto* call = std::get_if<DeviceCall>(&operation))
    claims.insert(claims.end(), call->claims.begin(), call->claims.end());
}

std::shared_ptr<const check::Submission> noteSubmission(const Stream& stream, Operation& operation,
                                                        bool awaited) {
  const Driver& driver = Driver::get();
  if (!driver.checker) return nullptr;
  if (!operation.call && !std::holds_alternative<Marker>(operation)) operation.call = currentCall();
  if (!driver.order) return nullptr;
  check::Submission submission{.stream = stream.facts(), .awaited = awaited};
  if (driver.hostTouches && operation.call && !awaited) {
    driver.hostTouches->prepare();
    addClaims(submission.claims, operation);
  }
  return driver.order->submit(std::move(submission));
}

void noteWaited(std::span<const Milestone> milestones) {
  recordWait(milestones);
  for (const Milestone& milestone : milestones)
    if (milestone.clock) Driver::get().order->hostWaited(*milestone.clock);
}

bool awaitAllUnseen() {
  constexpr std::chrono::seconds patience{30};
  const auto deadline = Clock::now() + (onDriverThread() ? std::chrono::seconds(0) : patience);
  for (const auto& context : Driver::get().contexts.select([](const Context&) { return true; }))
    for (const Milestone& milestone : context->unfinished())
      if (!milestone.progress->await(milestone.ticket, deadline)) return false;
  return true;
}

void dropReached(std::vector<Milestone>& milestones) {
  if (milestones.empty()) return;
  Milestone past{nullptr, 0, newClock()};
  std::erase_if(milestones, [&](const Milestone& milestone) {
    if (!milestone.reached()) return false;
    if (!milestone.followed()) return true;
    past.progress = milestone.progress;
    past.point = laterOf(past.point, milestone.point);
    if (milestone.clock) past.clock->learn(*milestone.clock);
    return true;
  });
  if (past.progress) milestones.push_back(std::move(past));
}

std::shared_ptr<check::VectorClock> newClock() {
  return Driver::get().order ? std::make_shared<check::VectorClock>() : nullptr;
}

void noteAllocation(Stream& stream, CUdeviceptr address, size_t bytes) {
  check::Order* order = Driver::get().order.get();
  if (order == nullptr) return;
  const auto note = [=](const Place& place, const CallStack& call) {
    order->allocate(*place.position, call, address, bytes);
  };
  stream.context().submit(stream, DeviceCall{note}, Runner::CallerIfIdle);
}

void noteFree(Stream* stream, const Allocation& allocation) {
  check::Order* order = Driver::get().order.get();
  if (order == nullptr) return;
  const auto note = [order, address = allocation.address(),
                     bytes = allocation.bytes](check::Position* position, const CallStack& call) {
    order->free(position, call, address, bytes);
  };
  if (stream == nullptr) return note(nullptr, currentCall());
  stream->context().submit(*stream, DeviceCall{[note](const Place& place, const CallStack& call) {
    note(place.position, call);
  }},
                           Runner::CallerIfIdle);
}

} // namespace heddle::driver
