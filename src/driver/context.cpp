#include "driver/context.h"

#include "base/bits.h"
#include "base/log.h"
#include "base/log_once.h"
#include "check/host/order.h"
#include "driver/checked_memory.h"
#include "driver/checked_order.h"
#include "driver/driver.h"
#include "driver/event.h"
#include "driver/module.h"
#include "driver/profiled.h"
#include "driver/threads.h"
#include "machine/heap.h"

#include <algorithm>
#include <utility>

namespace heddle::driver {
namespace {

constexpr size_t largestStack = 512 << 10;

/// A host function that waited for its own stream would never return.
void refuseInHostFunction() {
  if (!onDriverThread()) return;
  logOnce(logWarning, "a host function or stream callback called CUDA, which is not permitted");
  refuse(CUDA_ERROR_NOT_PERMITTED);
}

void requireSupported(CUlimit limit) {
  require(static_cast<unsigned>(limit) < CU_LIMIT_MAX);
  require(limit <= CU_LIMIT_PERSISTING_L2_CACHE_SIZE && limit != CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH,
          CUDA_ERROR_UNSUPPORTED_LIMIT);
}

} // namespace

void Context::activate() {
  limits_[CU_LIMIT_STACK_SIZE] = 1024;
  limits_[CU_LIMIT_PRINTF_FIFO_SIZE] = size_t{device_.model().multiprocessors} << 16;
  limits_[CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20;
  limits_[CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048;
  limits_[CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64;
  limits_[CU_LIMIT_PERSISTING_L2_CACHE_SIZE] =
      size_t{3} * device_.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) / 16;
  std::ranges::fill(fixedLimits_, false);
  clearFault();
  const std::lock_guard lock(mutex_);
  legacy_ = std::make_shared<Stream>(shared_from_this(), CU_STREAM_DEFAULT, 0);
  life_ = uniqueId();
}

void Context::deactivate() {
  refuseInHostFunction();
  std::vector<std::shared_ptr<Stream>> streams;
  std::vector<Milestone> ends = unfinished();
  {
    const std::lock_guard lock(mutex_);
    if (life_.exchange(0) == 0) return;
    peers_.clear();
    heap_.reset();
    streams.swap(streams_);
    streams.push_back(std::move(legacy_));
  }
  for (const auto& stream : streams) {
    stream->close();
    ends.emplace_back(stream->end()).await();
  }
  noteWaited(ends);

  Driver& driver = Driver::get();
  driver.output.flush();
  for (const auto& stream : streams) driver.captures.abandon(*stream);
  const auto mine = [this](const auto& object) { return &object.context() == this; };
  driver.streams.removeIf(mine);
  driver.events.removeIf(mine);
  checkLeaksOf(*this);
  for (const auto& module : driver.modules.select(mine)) module->unload();
  driver.allocations.removeAll(*this);
  preferences_.flags = 0;
  preferences_.cache = CU_FUNC_CACHE_PREFER_NONE;
}

void Context::setFault(CUresult code) {
  CUresult none = CUDA_SUCCESS;
  if (code == CUDA_SUCCESS) return;
  // Before any call can fail where it would have waited.
  if (const auto& order = Driver::get().order) order->forgiveAll();
  if (fault_.compare_exchange_strong(none, code)) faulted_.request_stop();
}

void Context::clearFault() {
  faulted_ = {};
  fault_ = CUDA_SUCCESS;
}

void Context::requireUsable() const {
  require(active(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  if (const CUresult code = fault_; code != CUDA_SUCCESS) {
    Driver::get().output.flush(); // The program may well exit now, without synchronising.
    refuse(code);
  }
}

size_t Context::limit(CUlimit which) const {
  requireSupported(which);
  return limits_.at(which);
}

void Context::setLimit(CUlimit which, size_t value) {
  requireSupported(which);
  Driver::get().captures.refuseIfUnsafe("setting a limit");
  if (fixedLimits_.at(which)) {
    logOnce(logWarning, "the size of the heap or the printf buffer was not changed, because a "
                        "kernel that uses it has been launched; set the limit first");
    refuse(CUDA_ERROR_INVALID_VALUE);
  }
  switch (which) {
  case CU_LIMIT_STACK_SIZE:
    require(value <= largestStack);
    value = alignUp(value, 16);
    break;
  case CU_LIMIT_PRINTF_FIFO_SIZE: value = std::max<size_t>(value, 512 << 10); break;
  case CU_LIMIT_MALLOC_HEAP_SIZE:
    require(value <= device_.model().memoryBytes, CUDA_ERROR_OUT_OF_MEMORY);
    value = alignUp(std::max<size_t>(value, 4 << 20), 64 << 10);
    break;
  case CU_LIMIT_MAX_L2_FETCH_GRANULARITY: require(value <= 128); break;
  case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: value = std::max<size_t>(value, 32); break;
  case CU_LIMIT_PERSISTING_L2_CACHE_SIZE:
    require(std::cmp_less_equal(
        value, device_.attribute(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE)));
    break;
  default: break;
  }
  limits_.at(which) = value;
}

std::shared_ptr<machine::Heap> Context::heap() {
  const std::lock_guard lock(mutex_);
  if (heap_) return heap_;
  const auto charge = [device = &device_](uint64_t bytes) {
    Allocations::Backing charged;
    guarded([&] { charged = Driver::get().allocations.charge(device, bytes); });
    return charged;
  };
  heap_ = std::make_shared<machine::Heap>(Driver::get().engine.memory(), charge);
  return heap_;
}

bool Context::hasPeer(const Context& peer) const {
  const std::lock_guard lock(mutex_);
  return peers_.contains(peer.life());
}

bool Context::setPeer(const Context& peer, bool enabled) {
  const std::lock_guard lock(mutex_);
  return enabled ? peers_.insert(peer.life()).second : peers_.erase(peer.life()) > 0;
}

bool Context::isLegacy(const Stream& stream) const {
  const std::lock_guard lock(mutex_);
  return &stream == legacy_.get();
}

void Context::holdBack(std::span<const Milestone> milestones) {
  const std::lock_guard lock(mutex_);
  barriers_.insert(barriers_.end(), milestones.begin(), milestones.end());
}

std::shared_ptr<Stream> Context::legacyStream() const {
  const std::lock_guard lock(mutex_);
  require(active(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return legacy_;
}

std::shared_ptr<Stream> Context::createStream(unsigned flags, int priority) {
  const std::lock_guard lock(mutex_);
  require(active(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  std::erase_if(streams_, [this](const auto& stream) {
    if (!stream->closed() || !stream->idle()) return false;
    auto& ends = stream->blocking() ? closedBlocking_ : closedOthers_;
    ends.push_back(stream->end());
    dropReached(ends);
    return true;
  });
  return streams_.emplace_back(std::make_shared<Stream>(shared_from_this(), flags, priority));
}

Milestone Context::submit(Stream& stream, Operation operation, Runner runner,
                          std::vector<Milestone> after) {
  refuseInHostFunction();
  if (Captures& captures = Driver::get().captures; captures.capturing(stream)) {
    captures.addOperation(stream, operation);
    return stream.end();
  }
  stream.awaitRoom();
  addCallForAdvice(operation);
  Stream::Task task{std::move(operation), std::move(after)};
  task.submission = noteSubmission(stream, task.operation, runner == Runner::Caller);
  task.turnIsAwaited = runner == Runner::CallerUnseen;

  std::unique_lock lock(mutex_);
  require(active(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  dropReached(barriers_);
  task.after.insert(task.after.end(), barriers_.begin(), barriers_.end());
  if (&stream == legacy_.get())
    addBlockingStreams(task.after);
  else if (stream.blocking() && legacy_->counts())
    task.after.push_back(legacy_->end());

  const auto isItsTurn = [&] {
    return stream.idle() && std::ranges::all_of(task.after, &Milestone::reached);
  };
  if (runner == Runner::Stream || (runner == Runner::CallerIfIdle && !isItsTurn())) {
    // The program may reuse pageable memory as soon as the call returns.
    if (auto* copy = std::get_if<Copy>(&task.operation); copy != nullptr && !copy->from.owner)
      copy->stage();
    stream.enqueue(std::move(task));
    return stream.end();
  }

  stream.admit(task);
  Milestone milestone = stream.end();
  lock.unlock();
  stream.perform(task);
  if (runner == Runner::CallerUnseen) recordWait({&milestone, 1});
  if (runner != Runner::CallerIfIdle) await({&milestone, runner == Runner::Caller ? 1U : 0U});
  return milestone;
}

void Context::addBlockingStreams(std::vector<Milestone>& milestones) const {
  for (const auto& stream : streams_)
    if (stream->blocking() && stream->counts()) milestones.push_back(stream->end());
  milestones.insert(milestones.end(), closedBlocking_.begin(), closedBlocking_.end());
}

std::vector<Milestone> Context::unfinished() const {
  const std::lock_guard lock(mutex_);
  std::vector<Milestone> milestones = closedOthers_;
  if (legacy_ && legacy_->counts()) milestones.push_back(legacy_->end());
  for (const auto& stream : streams_)
    if (!stream->blocking() && stream->counts()) milestones.push_back(stream->end());
  addBlockingStreams(milestones);
  return milestones;
}

std::vector<Milestone> Context::unfinished(const Stream& stream) const {
  const std::lock_guard lock(mutex_);
  std::vector<Milestone> milestones{stream.end()};
  if (&stream == legacy_.get()) addBlockingStreams(milestones);
  return milestones;
}

void Context::await(std::span<const Milestone> milestones) const {
  refuseInHostFunction();
  for (const Milestone& milestone : milestones) milestone.await();
  noteWaited(milestones);
  Driver::get().output.flush();
  Driver::get().pools.trimToThresholds();
  requireUsable();
}

CUresult Context::query(std::span<const Milestone> milestones) const {
  const bool reached = std::ranges::all_of(milestones, &Milestone::reached);
  requireUsable();
  if (!reached) return CUDA_ERROR_NOT_READY;
  noteWaited(milestones);
  Driver::get().output.flush();
  return CUDA_SUCCESS;
}

} // namespace heddle::driver
