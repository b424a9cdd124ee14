#include "profile/kernel/launch_profiler.h"

#include "base/bits.h"
#include "isa/features.h"
#include "machine/kernel.h"
#include "profile/kernel/counting/grid_counter.h"
#include "profile/kernel/grid_profile.h"

#include <algorithm>

namespace heddle::profile {
namespace {

using Devices = std::span<const models::Model* const>;
using LaunchKey = std::tuple<Dim3, Dim3, Dim3, bool, uint32_t, std::vector<std::byte>>;

std::vector<std::string> missingFeaturesOf(const ir::Function& function, Devices devices) {
  std::vector<std::string> reasons;
  for (const models::Model* gpu : devices) {
    const std::optional<isa::MissingFeature> missing = isa::missingFeature(function, *gpu);
    reasons.push_back(missing ? missing->reason : "");
  }
  return reasons;
}

class ProfiledKernel final : public machine::Instrumentation {
public:
  ProfiledKernel(ir::Function& function, Devices gpus)
      : devices(gpus), missingFeatures(missingFeaturesOf(function, gpus)),
        listing(listAndInstrument(function)) {
    for (const models::Model* gpu : devices)
      if (rulesOf(*gpu) == rules.size()) rules.push_back(&gpu->performance);
  }

  const Devices devices;
  const std::vector<std::string> missingFeatures; ///< On each device. Empty if it has all.
  const Listing listing;
  std::vector<const models::Performance*> rules;

  size_t rulesOf(const models::Model& gpu) const {
    const auto suits = [&](const models::Performance* each) {
      return haveSameRules(*each, gpu.performance);
    };
    return std::ranges::find_if(rules, suits) - rules.begin();
  }

  /// Programs repeat their launches. Unless the kernel follows its data, a repeat comes to the
  /// same.
  std::shared_ptr<const ProfiledGrid> precedentFor(const LaunchKey& key) {
    const std::lock_guard lock(mutex_);
    const auto found = precedents_.find(key);
    return found == precedents_.end() ? nullptr : found->second;
  }

  void remember(const LaunchKey& key, const ProfiledGrid& result) {
    constexpr size_t mostPrecedents = 64;
    if (listing.followsData) return;
    const std::lock_guard lock(mutex_);
    if (precedents_.size() >= mostPrecedents) precedents_.clear();
    precedents_.try_emplace(key, std::make_shared<ProfiledGrid>(result));
  }

private:
  std::mutex mutex_;
  std::map<LaunchKey, std::shared_ptr<const ProfiledGrid>> precedents_;
};

} // namespace

std::vector<Reach> reachesOf(const Listing& listing, const GridCounts& counts) {
  std::vector<Reach> reaches;
  for (size_t i = 0; i < listing.sites.size(); ++i)
    if (const Span span = counts.reaches[i]; !span.empty())
      reaches.push_back({span.first, span.last, listing.sites[i].action != Action::Store,
                         listing.sites[i].action != Action::Load});
  return reaches;
}

class LaunchProfiler::Grid {
public:
  Grid(const machine::Launch& launch, ProfiledKernel& kernel)
      : launch_(launch), kernel_(kernel),
        key_(launch.grid, launch.block, launch.cluster, launch.cooperative,
             launch.dynamicSharedBytes, launch.parameters),
        precedent_(kernel.precedentFor(key_)),
        counter_(kernel.listing, kernel.rules, warps(),
                 precedent_ ? Trace{}
                            : Trace::plan(kernel.listing, launch.grid.volume(), warps())) {}

  std::unique_ptr<machine::GridObserver> observer() { return counter_.observer(); }

  ProfiledGrid finish() {
    const Listing& listing = kernel_.listing;
    const GridCounts& counts = counter_.counts;
    if (precedent_) return *precedent_;

    ProfiledGrid result{.reaches = reachesOf(listing, counts)};
    for (size_t i = 0; i < kernel_.devices.size(); ++i) {
      const models::Model& gpu = *kernel_.devices[i];
      report::KernelProfile& profile =
          result.profiles.emplace_back(describeLaunch(launch_, gpu, kernel_.missingFeatures[i]));
      if (profile.cannotRun.empty())
        completeProfile(profile, launch_.cluster, *launch_.kernel->entry().module, gpu, listing,
                        {counts, counts.sites[kernel_.rulesOf(gpu)], counter_.trace});
    }
    if (counts.blocks == launch_.grid.volume()) kernel_.remember(key_, result);
    return result;
  }

private:
  uint32_t warps() const {
    return static_cast<uint32_t>(ceilDiv(launch_.block.volume(), ir::warpSize));
  }

  const machine::Launch launch_;
  ProfiledKernel& kernel_;
  const LaunchKey key_;
  const std::shared_ptr<const ProfiledGrid> precedent_;
  GridCounter counter_;
};

LaunchProfiler::LaunchProfiler(Devices devices) : devices_(devices) {}

LaunchProfiler::~LaunchProfiler() = default;

std::unique_ptr<machine::Instrumentation> LaunchProfiler::instrument(const machine::Kernel&,
                                                                     ir::Function& function) {
  return std::make_unique<ProfiledKernel>(function, devices_);
}

std::unique_ptr<machine::GridObserver>
LaunchProfiler::watch(machine::Launch& launch, machine::Instrumentation& instrumentation,
                      const uint64_t*, machine::Memory&) {
  finishGrid();
  running_ = std::make_unique<Grid>(launch, static_cast<ProfiledKernel&>(instrumentation));
  return running_->observer();
}

std::vector<ProfiledGrid> LaunchProfiler::take() {
  finishGrid();
  return std::move(grids_);
}

void LaunchProfiler::finishGrid() {
  if (const std::unique_ptr<Grid> grid = std::move(running_)) grids_.push_back(grid->finish());
}

} // namespace heddle::profile
