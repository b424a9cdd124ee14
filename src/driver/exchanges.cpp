// Lets MPI use the device's view of memory, and tells the tools what it does there.
#include "base/error.h"
#include "base/exchange.h"
#include "check/host/host_touches.h"
#include "check/host/message_check.h"
#include "driver/context.h"
#include "driver/driver.h"
#include "driver/profiled.h"

#include <cstdlib>
#include <cstring>

namespace heddle::driver {
namespace {

/// Sets CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, as Open MPI does on the buffers that it shares. That also
/// waits for earlier copies and memsets, but a kernel before them may be waiting for this message.
Allocations::Pointer makeSynchronous(uint64_t address) {
  Allocations::Pointer allocation = Driver::get().allocations.find(address);
  if (!allocation || allocation->kind != MemoryKind::Device ||
      allocation->syncMemops.exchange(true) || !allocation->context->active())
    return allocation;
  const Context& context = *allocation->context;
  const auto deadline = Clock::now() + std::chrono::seconds(1);
  for (const Milestone& milestone : context.unfinished(*context.legacyStream()))
    milestone.progress->await(milestone.ticket, deadline);
  return allocation;
}

/// Takes the place of a buffer that is not all there, so that the program can go on: what is
/// missing is sent as zeros, and lost when it is received.
class StandIn {
public:
  explicit StandIn(const MessageBuffer& buffer) {
    uint64_t end = 0;
    for (const auto* stripes : {&buffer.read, &buffer.written}) {
      for (const Stripe& stripe : *stripes) {
        start_ = std::min(start_, stripe.start);
        end = std::max(end, stripe.start + stripe.span());
      }
    }
    bytes_.reset(static_cast<std::byte*>(std::calloc(end - start_, 1)));
    if (!bytes_)
      fail(
          ErrorKind::OutOfMemory,
          "a buffer spans {} bytes, far more than its allocation; check the count and the datatype",
          end - start_);
  }

  uint64_t addressFor(uint64_t address) const {
    return reinterpret_cast<uint64_t>(bytes_.get()) + (address - start_);
  }
  void keepForGood() { std::ignore = bytes_.release(); }

  void copy(const std::vector<check::Area>& areas, bool back) const {
    for (const check::Area& area : areas) {
      if (back && area.use != check::Use::Write) continue;
      for (uint64_t row = 0; row < area.extent.height; ++row) {
        const uint64_t address = area.rows.start + row * area.rows.pitch;
        std::byte *real = Driver::get().engine.memory().forDevice(address),
                  *own = bytes_.get() + (address - start_);
        std::memcpy(back ? real : own, back ? own : real, area.extent.width);
      }
    }
  }

private:
  uint64_t start_ = UINT64_MAX;
  std::unique_ptr<std::byte, decltype(&std::free)> bytes_{nullptr, std::free};
};

/// To the checker it is work in a stream of its own, which the host waits for when it finishes.
class CheckedExchange final : public Exchange {
public:
  explicit CheckedExchange(std::string call) : call_(std::move(call)) {}

  uint64_t add(MessageBuffer buffer) override {
    const check::MessageBounds bounds = boundsOf(buffer);
    hold(bounds.usable);
    Part& part = parts_.emplace_back(Part{std::move(buffer)});
    if (bounds.stray) return part.standIn.emplace(part.buffer).addressFor(part.buffer.address);
    // With MPI_BOTTOM, the address is null and the datatype has the real ones.
    const uint64_t first =
        bounds.usable.empty() ? part.buffer.address : bounds.usable[0].rows.start;
    return part.buffer.address +
           (reinterpret_cast<uint64_t>(driver_.engine.memory().forDevice(first)) - first);
  }

  void start(bool awaited) override {
    stack_ = currentCall();
    std::vector<check::Area> areas;
    for (Part& part : parts_) {
      check::MessageBounds bounds = boundsOf(part.buffer);
      check::checkMessageBounds(*driver_.checker, bounds, call_, *stack_);
      check::checkMessageValues(*driver_.checker, bounds, call_, *stack_);
      part.wasWhole = !bounds.stray;
      part.usable = std::move(bounds.usable);
      if (part.standIn) part.standIn->copy(part.usable, false);
      areas.insert(areas.end(), part.usable.begin(), part.usable.end());
    }
    if (!driver_.order) return;
    if (driver_.hostTouches && !awaited) driver_.hostTouches->prepare();
    const auto submission = driver_.order->submit({.awaited = awaited});
    check::Position position{.clock = submission->host, .submission = submission.get()};
    driver_.order->routine(position, call_, stack_, areas);
    clock_ = std::move(position.clock);
  }

  void finish(const std::vector<Stripe>* arrived) override {
    for (const Part& part : parts_) {
      if (part.wasWhole) // It may have been freed since.
        check::checkMessageBounds(*driver_.checker, boundsOf(part.buffer), call_, *stack_);
      if (part.standIn) part.standIn->copy(part.usable, true);
      if (arrived == nullptr) noteWritten(part.usable);
    }
    if (arrived != nullptr) noteWritten(boundsOf({.written = *arrived}).usable);
    if (driver_.order) driver_.order->hostWaited(clock_);
  }

  void detach() override {
    for (Part& part : parts_)
      if (part.standIn) part.standIn->keepForGood();
  }

private:
  struct Part {
    MessageBuffer buffer;
    std::optional<StandIn> standIn;
    // When it last started.
    std::vector<check::Area> usable;
    bool wasWhole = false;
  };

  check::MessageBounds boundsOf(const MessageBuffer& buffer) const {
    return {*driver_.lifetimes, driver_.engine.memory(), buffer};
  }

  // A program that frees a buffer too soon gets a finding, and MPI must not crash on it.
  void hold(const std::vector<check::Area>& areas) {
    for (const check::Area& area : areas) {
      const uint64_t start = area.rows.start;
      if (!held_.empty() && start - held_.back()->address() < held_.back()->bytes) continue;
      if (auto allocation = makeSynchronous(start)) held_.push_back(std::move(allocation));
    }
  }

  void noteWritten(const std::vector<check::Area>& areas) const {
    for (const check::Area& area : areas)
      if (area.use == check::Use::Write)
        check::noteWritten(*driver_.checker, area.rows, area.extent);
  }

  Driver& driver_ = Driver::get();
  std::string call_;
  CallStack stack_;
  std::vector<Part> parts_;
  std::vector<Allocations::Pointer> held_;
  check::VectorClock clock_;
};

class ProfiledExchange final : public Exchange {
public:
  uint64_t add(MessageBuffer buffer) override {
    for (const bool writes : {false, true}) {
      timeline::Touch touch{UINT64_MAX, 0, writes};
      for (const Stripe& stripe : writes ? buffer.written : buffer.read)
        touch = {std::min(touch.start, stripe.start),
                 std::max(touch.end, stripe.start + stripe.span()), writes};
      if (touch.start < touch.end) touches_.push_back(touch);
    }
    const auto& stripes = buffer.read.empty() ? buffer.written : buffer.read;
    const uint64_t first = stripes.empty() ? buffer.address : stripes[0].start;
    makeSynchronous(first);
    return buffer.address +
           (reinterpret_cast<uint64_t>(Driver::get().engine.memory().forDevice(first)) - first);
  }
  // A post that no rank awaits, so that advice does not take the copies round it for useless.
  void start(bool /*awaited*/) override {
    recordAnnotation({.kind = timeline::Kind::Post, .touches = touches_});
  }
  void finish(const std::vector<Stripe>* /*arrived*/) override {}
  void detach() override {}

private:
  std::vector<timeline::Touch> touches_;
};

class Host final : public ExchangeHost {
public:
  // The profiler is to see managed memory go to the host, so it leaves that to MPI.
  bool watches(uint64_t address) override {
    Driver* driver = Driver::ifUsable();
    if (driver == nullptr || !driver->checker) return isClosed(address);
    return driver->engine.memory().inArena(address) || driver->allocations.find(address) != nullptr;
  }

  bool isClosed(uint64_t address) override {
    Driver* driver = Driver::ifUsable();
    if (driver == nullptr || !driver->engine.memory().inArena(address)) return false;
    const Allocations::Pointer allocation = driver->allocations.find(address);
    return !allocation || allocation->kind == MemoryKind::Device;
  }

  std::unique_ptr<Exchange> open(std::string call) override {
    if (!Driver::get().checker) return std::make_unique<ProfiledExchange>();
    return std::make_unique<CheckedExchange>(std::move(call));
  }

  bool isProfiled() override { return recorderForAnnotations() != nullptr; }
  void enter(std::string_view call) override {
    recordAnnotation({.kind = Kind::PushRange, .domain = domain, .text = std::string(call)});
  }
  void leave() override { recordAnnotation({.kind = Kind::PopRange, .domain = domain}); }
  void post(uint64_t key) override { recordAnnotation({.kind = Kind::Post, .range = key}); }
  void await(uint64_t key) override { recordAnnotation({.kind = Kind::Await, .range = key}); }

private:
  using Kind = timeline::Kind;
  static constexpr const char* domain = "MPI";
};

} // namespace
} // namespace heddle::driver

heddle::ExchangeHost* heddleExchangeHostV1() {
  static auto* const host = new heddle::driver::Host();
  return host;
}
