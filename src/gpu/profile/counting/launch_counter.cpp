#include "gpu/profile/counting/launch_counter.h"

#include "base/error.h"
#include "gpu/profile/counting/pass.h"

#include <algorithm>
#include <deque>

namespace heddle::gpu {
namespace {

using counting::CountedKernel;
using counting::Form;
using counting::Pass;
using counting::Workspace;

class Uncounted final : public Counting {
public:
  explicit Uncounted(std::string why) : counted_{.whyNone = std::move(why)} {}

  bool isReady() override { return true; }
  const Counted& take() override { return counted_; }

private:
  const Counted counted_;
};

/// All that the counters have in one context.
class Desk {
public:
  explicit Desk(CUdevice device) : workspace(std::make_shared<Workspace>(device)) {}

  const std::shared_ptr<Workspace> workspace;

  /// Throws Error, with the reason, if it cannot be counted.
  std::shared_ptr<CountedKernel> find(const std::shared_ptr<Kernel>& kernel) {
    std::unique_lock lock(mutex_);
    if (!kernels_.contains(kernel)) {
      std::erase_if(kernels_, [](const auto& each) { return each.first->isUnloaded(); });
      kernels_[kernel] = std::make_shared<Entry>();
    }
    const std::shared_ptr<Entry> entry = kernels_[kernel];
    lock.unlock();
    std::call_once(entry->studied, [&] {
      try {
        entry->kernel = CountedKernel::of(kernel);
      } catch (const std::exception& error) {
        entry->whyNot = error.what();
      }
    });
    if (!entry->kernel) throw Error(ErrorKind::Unsupported, entry->whyNot);
    return entry->kernel;
  }

  void add(const Queue& queue, std::shared_ptr<Pass> pass) {
    const std::lock_guard lock(mutex_);
    passes_[queue.id].push_back(std::move(pass));
  }

  /// Passes that have ended give their memory back. A stream's end in order.
  void sweep(bool all) {
    // Their models take milliseconds, in which a short run of launches would leave the GPU idle.
    constexpr size_t fewPasses = 16;
    std::vector<std::shared_ptr<Pass>> over;
    std::unique_lock lock(mutex_);
    for (auto& [stream, passes] : passes_)
      while (!passes.empty() && passes.front()->isTaken()) passes.pop_front();
    if (!all && passes_.size() == 1 && passes_.begin()->second.size() < fewPasses) return;
    for (auto& [stream, passes] : passes_)
      for (; !passes.empty() && (all || passes.front()->isReady()); passes.pop_front())
        over.push_back(std::move(passes.front()));
    std::erase_if(passes_, [](const auto& entry) { return entry.second.empty(); });
    lock.unlock();
    for (const std::shared_ptr<Pass>& pass : over) pass->take();
  }

private:
  struct Entry {
    std::once_flag studied;
    std::shared_ptr<CountedKernel> kernel;
    std::string whyNot;
  };

  std::mutex mutex_;
  std::map<std::shared_ptr<Kernel>, std::shared_ptr<Entry>> kernels_;
  std::map<unsigned long long, std::deque<std::shared_ptr<Pass>>> passes_;
};

/// One launch, in two steps. The first does all that can fail, and none of the program's work.
class Attempt {
public:
  Attempt(Desk& desk, const Launch& launch)
      : desk_(desk), launch_(launch), scratch_(*desk.workspace, launch.queue.stream) {}

  /// Gives what the launch has instead of a pass of its own, if it needs or can have none.
  std::shared_ptr<Counting> prepare() try {
    const std::shared_ptr<Kernel> original = Kernel::of(launch_);
    if (!original || !original->program)
      return std::make_shared<Uncounted>(original ? original->whyNoPtx : "it is not known");
    if (!original->hasArguments(launch_)) fail(ErrorKind::InvalidInput, "it has no arguments");
    kernel_ = desk_.find(original);
    arguments_ = original->argumentsOf(launch_);
    key_ = kernel_->keyOf(launch_, original->clusterOf(launch_).value_or(Dim3{}), arguments_);
    if (std::shared_ptr<Counting> precedent = kernel_->precedentFor(key_)) return precedent;
    if (!kernel_->takeTurn())
      return std::make_shared<Uncounted>(
          fmt::format("after {} different launches of a kernel, only some are counted",
                      kernel_->alwaysCounted));

    desk_.sweep(false);
    const counting::Rehearsal rehearsal = planRehearsal(*kernel_, launch_, arguments_, scratch_);
    isWhole_ = rehearsal.form == Form::Whole;
    twinLaunch_ = isWhole_ ? launch_ : counting::asRehearsal(launch_);
    twin_ = &kernel_->twin(rehearsal.form);
    const std::optional<uint32_t> room = twin_->prepare(twinLaunch_);
    if (!room) fail(ErrorKind::InvalidInput, "its launch seemed to be invalid");
    pass_ = std::make_shared<Pass>(kernel_, desk_.workspace, launch_, *room, rehearsal, scratch_);
    return nullptr;
  } catch (const std::exception& error) {
    return std::make_shared<Uncounted>(error.what());
  }

  LaunchCounter::Launched run(const Issue& original, const LaunchCounter::Timer& time) {
    bool hasTwin = false;
    const auto launchTwin = [&] {
      return hasTwin = pass_->launch(*twin_, twinLaunch_, arguments_) == CUDA_SUCCESS;
    };
    const CUresult result =
        time([&] { return isWhole_ && launchTwin() ? CUDA_SUCCESS : original(); });
    if (result == CUDA_SUCCESS && !isWhole_) launchTwin();
    if (!hasTwin) {
      pass_->cancel();
      if (result != CUDA_SUCCESS) return {result, nullptr};
      return {result, std::make_shared<Uncounted>("the driver would not launch it with counters")};
    }
    pass_->follow(launch_.queue.stream);
    desk_.add(launch_.queue, pass_);
    if (!isWhole_) kernel_->remember(key_, pass_);
    return {result, pass_};
  }

private:
  Desk& desk_;
  const Launch& launch_;
  Workspace::Scratch scratch_;
  std::shared_ptr<CountedKernel> kernel_;
  std::vector<std::byte> arguments_;
  CountedKernel::Key key_;
  bool isWhole_ = false;
  Launch twinLaunch_;
  Twin* twin_ = nullptr;
  std::shared_ptr<Pass> pass_;
};

} // namespace

struct LaunchCounter::State {
  std::mutex mutex;
  std::map<Context, std::shared_ptr<Desk>> desks;
};

LaunchCounter::LaunchCounter() : state_(std::make_unique<State>()) {}
LaunchCounter::~LaunchCounter() = default;

LaunchCounter::Launched LaunchCounter::launch(const Launch& launch, const Issue& original,
                                              const Timer& time) {
  const Context& context = launch.queue.context;
  std::unique_lock lock(state_->mutex);
  std::shared_ptr<Desk>& known = state_->desks[context];
  if (!known) known = std::make_shared<Desk>(context.device);
  const std::shared_ptr<Desk> desk = known;
  lock.unlock();

  const InContext current(context);
  Attempt attempt(*desk, launch);
  std::shared_ptr<Counting> instead = attempt.prepare();
  if (!instead) return attempt.run(original, time);
  const CUresult result = time(original);
  return {result, result == CUDA_SUCCESS ? std::move(instead) : nullptr};
}

void LaunchCounter::ending(const Context& context) {
  std::unique_lock lock(state_->mutex);
  const auto ended = state_->desks.extract(context);
  lock.unlock();
  if (!ended) return;
  ended.mapped()->sweep(true);
  ended.mapped()->workspace->releasePool();
}

} // namespace heddle::gpu
