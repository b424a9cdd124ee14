#include "gpu/check/check_tool.h"

#include "clients/pools.h"
#include "gpu/check/faults.h"
#include "gpu/check/kernels/kernel_checks.h"
#include "gpu/check/memory/disguise.h"
#include "gpu/check/memory/exit_leaks.h"

#include <fmt/format.h>

namespace heddle::gpu {
namespace {

class CheckTool final : public Tool {
public:
  explicit CheckTool(const CheckSettings& settings) : checker_(settings) {
    disguise(allocations_, mutex_);
  }

  CUresult launch(const Launch& launch, const Issue& issue) override {
    Lock lock(mutex_);
    collectNowAndThen();
    const TrackedWork work(allocations_.progress(), launch.queue);
    const auto untouched = [&] {
      order_.foreign(launch.queue, Foreign::Kind::Unseen);
      const CUresult result = withoutLock(lock, issue);
      if (result == CUDA_SUCCESS) noteUnseenWork();
      return result;
    };
    const auto [result, isProbed] = kernels_.launch(launch, untouched, lock);
    // Under CUDA_LAUNCH_BLOCKING, a launch returns its own fault.
    if (result != CUDA_SUCCESS && !isFault(result))
      faults_.refused(result);
    else if (result == CUDA_SUCCESS || !allocations_.hasFaulted)
      faults_.launched(launch, work.ticket(), isProbed);
    isBusy_ = true;
    return result;
  }

  CUresult transfer(const Queue& queue, const Transfer& transfer, const Issue& issue) override {
    Lock lock(mutex_);
    CUresult result = CUDA_SUCCESS;
    {
      const TrackedWork work(allocations_.progress(), queue);
      result = order_.transfer(queue, transfer,
                               [&] { return allocations_.transfer(queue, transfer, issue, lock); });
    }
    if (!transfer.isAsync || transfer.to.place == Transfer::Place::Pageable)
      collectAfterWait();
    else
      collectNowAndThen();
    return result;
  }

  CUresult foreign(const Queue& queue, const Foreign& work, const Issue& issue) override {
    Lock lock(mutex_);
    collectNowAndThen();
    const TrackedWork tracked(allocations_.progress(), queue);
    order_.foreign(queue, work.kind);
    if (work.kind == Foreign::Kind::WriteWord)
      allocations_.noteWritten(queue, work.address, work.bytes);
    if (work.kind == Foreign::Kind::Unseen) {
      noteUnseenWork();
      checker_.findings.log().notice(fmt::format("this ran unchecked: {}", work.what));
    }
    return withoutLock(lock, issue);
  }

  CUresult allocate(const Allocating& request) override {
    Lock lock(mutex_);
    uint64_t address = 0;
    Allocating watched = request;
    watched.issue = [&](uint64_t bytes, uint64_t& given) {
      const CUresult result = request.issue(bytes, given);
      address = given;
      return result;
    };
    const CUresult result = allocations_.allocate(watched, lock);
    if (result == CUDA_SUCCESS) order_.allocated(request, address);
    return result;
  }

  CUresult free(const Freeing& request, const Issue& issue) override {
    Lock lock(mutex_);
    // What kernels have seen so far is described while the memory is still live.
    collectNowAndThen();
    const CUresult result =
        order_.free(request, [&] { return allocations_.free(request, issue, lock); });
    if (!request.queue) collectAfterWait();
    return result;
  }

  void exported(uint64_t address) override {
    const Lock lock(mutex_);
    allocations_.noteUnseenWriter(address);
  }

  void created(const Queue& queue) override {
    const Lock lock(mutex_);
    order_.created(queue);
  }

  void destroyed(const Queue& queue) override {
    const Lock lock(mutex_);
    order_.destroyed(queue);
  }

  void recorded(const Queue& queue, CUevent event) override {
    const Lock lock(mutex_);
    order_.recorded(queue, event);
  }

  void awaited(const Queue& queue, CUevent event) override {
    const Lock lock(mutex_);
    order_.awaited(queue, event);
  }

  void destroyed(CUevent event) override {
    const Lock lock(mutex_);
    order_.destroyed(event);
  }

  void waited(const Wait& wait) override {
    const Lock lock(mutex_);
    collectAfterWait();
    order_.waited(wait);
  }

  void failed(CUresult result) override {
    const Lock lock(mutex_);
    noteResult(result);
  }

  void ending(const Context& context, bool atExit) override {
    const Lock lock(mutex_);
    collectAfterWait();
    kernels_.ending(context);
    replays_.ending(context);
    order_.ending(context);
    allocations_.ending(context, atExit);
    for (const std::string& notice : clients::poolNotices()) checker_.findings.log().notice(notice);
    if (atExit && !allocations_.hasFaulted) judgeLeaksLast(allocations_.lifetimes());
    if (!atExit) allocations_.hasFaulted = false;
  }

private:
  void noteUnseenWork() {
    allocations_.noteUnseenWork();
    kernels_.noteUnseenWork();
  }

  void noteResult(CUresult result) {
    order_.failed(result);
    if (!isFault(result)) return;
    allocations_.hasFaulted = true;
    kernels_.collect();
    faults_.failed(result);
  }

  void collect() {
    sinceCollection_ = 0;
    kernels_.collect();
    allocations_.collect();
    replays_.collect([&] { kernels_.collect(); });
    order_.collect();
    if (const CUresult failure = allocations_.progress().takeFailure(); isFault(failure))
      noteResult(failure);
  }

  /// Asking after every stream costs more than a launch does.
  void collectNowAndThen() {
    constexpr unsigned period = 8;
    if (++sinceCollection_ == period) return collect();
    kernels_.collect();
  }

  void collectAfterWait() {
    collect();
    // All that the progress line can be told.
    if (std::exchange(isBusy_, false)) checker_.findings.log().endBlocks(uint64_t{1} << 62);
  }

  std::mutex mutex_;
  check::Checker checker_;
  Allocations allocations_{checker_};
  Order order_{checker_, allocations_};
  Replays replays_{checker_, allocations_};
  KernelChecks kernels_{checker_, allocations_, order_, replays_};
  Faults faults_{checker_, allocations_.progress()};
  unsigned sinceCollection_ = 0;
  bool isBusy_ = false;
};

} // namespace

std::unique_ptr<Tool> makeCheckTool(const CheckSettings& settings) {
  return std::make_unique<CheckTool>(settings);
}

} // namespace heddle::gpu
