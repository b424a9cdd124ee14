#include "driver/graph/run.h"

#include "base/log.h"
#include "driver/driver.h"
#include "driver/graph/graph_memory.h"
#include "driver/threads.h"

#include <condition_variable>
#include <deque>
#include <fmt/format.h>
#include <set>

namespace heddle::driver {

/// Runs the steps of one plan as they become ready. Kernels may wait for each other, so a ready
/// step never waits for a thread, up to the number of queues that a GPU has.
class GraphRun::Branches : public std::enable_shared_from_this<Branches> {
public:
  Branches(GraphRun& run, const Plan& plan) : run_(run), plan_(plan), left_(plan.steps.size()) {
    for (const Plan::Step& step : plan.steps) {
      if (step.before.empty()) ready_.push_back(waiting_.size());
      waiting_.push_back(step.before.size());
    }
  }

  void runAll() {
    std::unique_lock lock(mutex_);
    work(lock);
    finished_.wait(lock, [this] { return left_ == 0; });
  }

private:
  static constexpr unsigned mostThreads = 32;

  // A thread that starts late finds nothing ready, and so touches neither the run nor the plan.
  void work(std::unique_lock<std::mutex>& lock) {
    for (++working_; !ready_.empty();) {
      const Plan::Step& step = plan_.steps[ready_.front()];
      ready_.pop_front();
      if (!ready_.empty() && !summoned_ && working_ < mostThreads) summon();
      lock.unlock();
      run_.run(step);
      lock.lock();
      for (const uint32_t next : step.after)
        if (--waiting_[next] == 0) ready_.push_back(next);
      if (--left_ == 0) finished_.notify_one();
    }
    --working_;
  }

  // If no thread can be had, the steps run in turn.
  void summon() {
    const auto help = [self = shared_from_this()] {
      std::unique_lock lock(self->mutex_);
      self->summoned_ = false;
      self->work(lock);
    };
    summoned_ = true;
    guarded([&] { runOnSpareThread(help); });
  }

  GraphRun& run_;
  const Plan& plan_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::deque<uint32_t> ready_;
  std::vector<size_t> waiting_;
  size_t left_;
  unsigned working_ = 0;
  bool summoned_ = false;
};

GraphRun::GraphRun(std::shared_ptr<const Plan> plan, uint64_t flags)
    : plan_(std::move(plan)),
      nodePriorities_((flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY) != 0) {
  changeHands((flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0);
  plan_->forEachStep([this](const Plan::Step& step) {
    if (const auto* record = step.work.find<RecordWork>())
      promises_[&step] = record->event->promise();
    if (const auto* wait = step.work.find<WaitWork>())
      if (const auto latest = wait->event->latest()) awaited_[&step] = latest->milestone;
  });
}

void GraphRun::changeHands(bool freeFirst) {
  std::set<GraphMemory*> allocated, freed;
  plan_->forEachStep([&](const Plan::Step& step) {
    if (const auto* work = step.work.find<AllocateWork>()) allocated.insert(work->memory.get());
    if (const auto* work = step.work.find<FreeWork>()) freed.insert(work->memory.get());
  });
  for (GraphMemory* memory : allocated) require(freeFirst || !memory->held());
  for (GraphMemory* memory : freed) require(allocated.contains(memory) || memory->held());
  for (GraphMemory* memory : allocated) memory->setHeld(true);
  for (GraphMemory* memory : freed) memory->setHeld(false);
}

void GraphRun::run(Context& context, int priority) {
  context_ = &context;
  priority_ = priority;
  for (const auto& condition : plan_->conditions)
    if (condition->initial) condition->value() = *condition->initial;
  run(*plan_);
}

void GraphRun::run(const Plan& plan) {
  if (plan.branches) return std::make_shared<Branches>(*this, plan)->runAll();
  for (const uint32_t position : plan.order) run(plan.steps[position]);
}

void GraphRun::run(const Plan::Step& step) {
  const NodeWork& work = step.work;
  const auto perform = [&] {
    if (const auto promise = promises_.find(&step); promise != promises_.end())
      return promise->second.reset();
    if (!step.enabled || context_->fault() != CUDA_SUCCESS) return;
    if (const auto wait = awaited_.find(&step); wait != awaited_.end()) return wait->second.await();
    if (const auto* allocate = work.find<AllocateWork>()) return allocate->memory->commit();
    if (const auto* free = work.find<FreeWork>()) return free->memory->decommit();
    if (const auto* words = work.find<WordWork>()) return words->words.run(*context_);
    if (const auto* conditional = work.find<ConditionalWork>())
      return runConditional(step, *conditional);
    if (work.find<ChildWork>() != nullptr) return run(step.bodies.front());
    const auto* call = nodePriorities_ ? work.find<KernelCall>() : nullptr;
    execute(step.operation, *context_,
            call != nullptr ? call->priority(Stream::leastPriority) : priority_);
  };
  context_->setFault(guarded(perform));
}

void GraphRun::runLoop(const Plan& body, const Condition& condition) {
  const auto timeout = Driver::get().settings.timeout;
  const auto deadline = Clock::now() + timeout;
  while (condition.value() != 0 && context_->fault() == CUDA_SUCCESS) {
    if (timeout.count() != 0 && Clock::now() > deadline) {
      logError(fmt::format("time-out: a graph's while node was still looping after {} s; raise "
                           "--timeout if it is only slow",
                           std::chrono::duration<double>(timeout).count()));
      refuse(CUDA_ERROR_LAUNCH_TIMEOUT);
    }
    run(body);
  }
}

void GraphRun::runConditional(const Plan::Step& step, const ConditionalWork& work) {
  const auto value = work.condition->value();
  if (work.type == CU_GRAPH_COND_TYPE_WHILE) return runLoop(step.bodies.front(), *work.condition);
  const uint32_t chosen = work.type == CU_GRAPH_COND_TYPE_IF ? uint32_t{value == 0} : value.load();
  if (chosen < step.bodies.size()) run(step.bodies[chosen]);
}

} // namespace heddle::driver
