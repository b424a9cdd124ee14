#include "gpu/profile/counting/pass.h"

#include "base/error.h"
#include "gpu/real_driver.h"
#include "machine/float_environment.h"
#include "profile/kernel/grid_profile.h"

#include <algorithm>

namespace heddle::gpu::counting {

Pass::Pass(std::shared_ptr<CountedKernel> kernel, std::shared_ptr<Workspace> workspace,
           const Launch& launch, uint32_t room, const Rehearsal& rehearsal,
           Workspace::Scratch& scratch)
    : kernel_(std::move(kernel)), workspace_(std::move(workspace)), context_(launch.queue.context),
      cluster_(kernel_->original->clusterOf(launch).value_or(Dim3{})),
      size_(CountedKernel::sizeOf(launch)), profile_(kernel_->describe(launch, cluster_)),
      isTraced_(kernel_->takeTurnToTrace(size_)), counted_{.whyReplaced = rehearsal.whyWhole} {
  const auto plan = [&]() -> const Sheet& {
    const Sheet& sheet = sheet_.emplace(kernel_->listing, kernel_->plan, launch, room, isTraced_);
    pinned_ = workspace_->takePinned(sheet.hostBytes);
    return sheet;
  };
  const Sheet& sheet = plan();
  if (!pinned_ && std::exchange(isTraced_, false)) plan();
  if (!pinned_)
    fail(ErrorKind::OutOfMemory, "too many launches were waiting for the GPU to keep counters for");
  try {
    const uint64_t device = scratch.take(sheet.deviceBytes);
    require(HEDDLE_REAL(cuMemsetD32Async)(device, 0, sheet.zeroedBytes / sizeof(U32),
                                          launch.queue.stream),
            "clear the counters");
    arguments_ = sheet.argumentsAt(device, pinned_->onDevice);
  } catch (const Error&) {
    cancel();
    throw;
  }
  arguments_.copyCount = rehearsal.copies.size();
  std::ranges::copy(rehearsal.copies, arguments_.copies);
}

CUresult Pass::launch(Twin& twin, const Launch& launch, std::span<const std::byte> own) {
  return twin.launch(launch, {.own = own,
                              .added = std::as_bytes(std::span(&arguments_, 1)),
                              .extraSharedBytes = sheet_->extraSharedBytes});
}

void Pass::follow(CUstream stream) {
  followed_ = HEDDLE_REAL(cuMemcpyDtoHAsync)(pinned_->memory, arguments_.totals,
                                             sheet_->deviceBytes, stream);
  if (followed_ == CUDA_SUCCESS) followed_ = HEDDLE_REAL(cuEventRecord)(pinned_->filled, stream);
}

void Pass::cancel() {
  if (const auto pinned = std::exchange(pinned_, {})) workspace_->giveBack(*pinned);
}

CUresult Pass::query() const {
  if (followed_ != CUDA_SUCCESS) return followed_;
  const InContext current(context_);
  return HEDDLE_REAL(cuEventQuery)(pinned_->filled);
}

bool Pass::isTaken() {
  const std::lock_guard lock(mutex_);
  return !kernel_;
}

bool Pass::isReady() {
  const std::lock_guard lock(mutex_);
  return !kernel_ || query() != CUDA_ERROR_NOT_READY;
}

const Counted& Pass::take() {
  const std::lock_guard lock(mutex_);
  if (!kernel_) return counted_;
  const CUresult state = query();
  try {
    if (state == CUDA_ERROR_NOT_READY) fail(ErrorKind::System, "it had not ended");
    require(state, "bring back its counters");
    read();
  } catch (const std::exception& error) {
    counted_.whyNone = error.what();
  }
  // Otherwise the GPU may yet write there.
  if (state == CUDA_SUCCESS) cancel();
  sheet_.reset();
  kernel_.reset();
  return counted_;
}

void Pass::read() {
  const machine::DefaultFloatEnvironment environment;
  const profile::Listing& listing = kernel_->listing;
  const models::Model& gpu = kernel_->card.model;
  if (sheet_->hasStrayed(pinned_->memory)) {
    kernel_->hasStrayed = true;
    fail(ErrorKind::Unsupported, "its rehearsal trapped, or wrote outside the allocations that its "
                                 "parameters and variables point into");
  }
  const profile::GridCounts counts = sheet_->readCounts(pinned_->memory, gpu.performance);
  profile::ProfiledGrid grid{{std::move(profile_)}, profile::reachesOf(listing, counts)};
  if (kernel_->plan.copiesTensors) grid.reaches.push_back({0, ~uint64_t{0} - 1, true, true});

  report::KernelProfile& profile = grid.profiles[0];
  if (profile.cannotRun.empty()) {
    std::vector<profile::Shares> shares;
    if (!isTraced_) shares = kernel_->sharesOf(size_);
    const bool borrows = !shares.empty();
    profile::completeProfile(
        profile, cluster_, *kernel_->original->entry.module, gpu, listing,
        {counts, counts.sites[0], sheet_->readTrace(pinned_->memory), &shares});
    if (isTraced_) kernel_->keepShares(size_, std::move(shares));

    const auto note = [&](bool applies, std::string text) {
      if (applies) profile.notes.push_back(std::move(text));
    };
    note(!isTraced_ && kernel_->plan.tracedGauges != 0,
         borrows ? "the caches are modelled on an earlier launch of about its size"
                 : "there was no room for a sample of its accesses, so caches are taken to miss");
    note(kernel_->plan.copiesTensors, "its copies of tensors count as requests without sectors");
    note(std::ranges::any_of(listing.instructions, &profile::Instruction::usesTexture),
         "the modelled traffic leaves out textures and surfaces");
    note(!kernel_->card.note.empty(), kernel_->card.note);
  }
  counted_.grid = std::make_shared<profile::ProfiledGrid>(std::move(grid));
}

} // namespace heddle::gpu::counting
