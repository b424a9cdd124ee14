#include "driver/stream.h"

#include "check/host/order.h"
#include "driver/checked_order.h"
#include "driver/context.h"
#include "driver/device.h"
#include "driver/driver.h"
#include "driver/profiled.h"
#include "driver/threads.h"

#include <algorithm>
#include <utility>

namespace heddle::driver {
namespace {

/// A callback that hears of a fault may call `exit`, as GCC's does. The program's exit handlers may
/// then need a lock, which another thread holds while it waits for the stream.
///
/// A thread's first call takes the dynamic loader's lock, which a library's constructor holds.
void abandonOnExit(Progress* progress) {
  thread_local struct OnExit {
    Progress* progress = nullptr;
    ~OnExit() {
      if (progress != nullptr) progress->abandon();
    }
  } onExit;
  onExit.progress = progress;
}

constexpr uint64_t longestQueue = 4096;

} // namespace

Stream::Stream(std::shared_ptr<Context> context, unsigned flags, int priority)
    : context_(std::move(context)), flags_(flags) {
  setAttribute(CU_LAUNCH_ATTRIBUTE_PRIORITY, {.priority = priority});
  attributes_[CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY].syncPolicy = CU_SYNC_POLICY_AUTO;
  if (!Driver::get().order) return;
  facts_ = std::make_shared<check::StreamFacts>();
  position_ = std::make_unique<check::Position>();
}

Stream::~Stream() = default;

void Stream::introduce(bool perThread) {
  using enum check::StreamFacts::Kind;
  static std::atomic<uint64_t> created = 0;
  if (!facts_) return;
  facts_ = std::make_shared<check::StreamFacts>(
      perThread
          ? check::StreamFacts{PerThread}
          : check::StreamFacts{blocking() ? Blocking : NonBlocking, ++created, currentCall()});
}

CUstreamAttrValue Stream::attribute(CUstreamAttrID id) const {
  const std::lock_guard lock(mutex_);
  const auto found = attributes_.find(id);
  return found == attributes_.end() ? CUstreamAttrValue{} : found->second;
}

void Stream::setAttribute(CUstreamAttrID id, const CUstreamAttrValue& value) {
  if (id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)
    requireSound(value.accessPolicyWindow, context_->device());
  const std::lock_guard lock(mutex_);
  attributes_[id] = value;
  if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
    priority_ = attributes_[id].priority =
        std::clamp(value.priority, greatestPriority, leastPriority);
}

void Stream::awaitRoom() const {
  const uint64_t submitted = submitted_;
  if (submitted >= done_->value() + longestQueue) done_->await(submitted - longestQueue / 2);
}

void Stream::enqueue(Task task) {
  {
    const std::lock_guard lock(mutex_);
    if (!hasThread_) {
      startThread("heddle-stream", [self = shared_from_this()] { self->work(); });
      hasThread_ = true;
    }
    admit(queue_.emplace_back(std::move(task)));
  }
  news_.advance();
}

void Stream::admit(Task& task) {
  if (position_) lastClock_ = task.clock = newClock();
  if (recorder() != nullptr) {
    task.cursor = recordCall(*this, task.operation, task.after);
    lastPoint_ = task.cursor.end;
  }
  task.ticket = ++submitted_;
}

void Stream::perform(Task& task) {
  done_->await(task.ticket - 1);
  for (const Milestone& milestone : task.after) milestone.await();
  if (position_) {
    position_->submission = task.submission.get();
    position_->clock.learn(task.submission->host);
    for (const Milestone& milestone : task.after)
      if (milestone.clock) position_->clock.learn(*milestone.clock);
    if (task.turnIsAwaited) Driver::get().order->hostWaited(position_->clock);
  }
  timeline::Cursor* const cursor = task.cursor.end != 0 ? &task.cursor : nullptr;
  const bool mayExit =
      std::holds_alternative<HostCall>(task.operation) && context_->fault() != CUDA_SUCCESS;
  if (mayExit) abandonOnExit(done_.get());
  execute(task.operation, {*context_, priority_, position_.get(), cursor});
  if (mayExit) abandonOnExit(nullptr);
  if (cursor != nullptr) recordJoin(cursor->end, cursor->after);
  if (position_) *task.clock = position_->clock;
  task.submission.reset();
  task.operation = Marker{}; // Whoever sees it done may count on its memory being let go.
  done_->advance();
}

void Stream::close() {
  closed_ = true;
  news_.advance();
}

void Stream::work() {
  for (std::vector<Task> batch;; batch.clear()) {
    const uint64_t seen = news_.value();
    {
      const std::lock_guard lock(mutex_);
      batch.swap(queue_);
      if (batch.empty() && closed_) {
        hasThread_ = false;
        return;
      }
    }
    for (Task& task : batch) perform(task);
    if (batch.empty()) news_.await(seen + 1);
  }
}

void requireSound(const CUaccessPolicyWindow& window, const Device& device) {
  require(window.hitRatio >= 0 && window.hitRatio <= 1 &&
          window.missProp != CU_ACCESS_PROPERTY_PERSISTING);
  require(std::cmp_less_equal(window.num_bytes,
                              device.attribute(CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE)));
}

} // namespace heddle::driver
