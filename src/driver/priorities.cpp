#include "driver/priorities.h"

#include "models/occupancy.h"

namespace heddle::driver {
namespace {

/// An urgent kernel that starts no block for this long may be waiting for the one that it holds up.
constexpr std::chrono::seconds patience{2};

} // namespace

Priorities::Turn::Turn(Priorities& all, const models::Model& model, const machine::Launch& launch,
                       int priority)
    : all_(all), model_(model), launch_(launch), priority_(priority) {
  if (isOutranked()) giveWay();
  if (priority >= 0 || !fillsGpu()) return;
  const std::lock_guard lock(all.mutex_);
  entry_ = all.filling_.insert(priority);
  all.mostUrgent_ = *all.filling_.begin();
}

Priorities::Turn::~Turn() {
  if (!entry_) return;
  const std::lock_guard lock(all_.mutex_);
  all_.filling_.erase(*entry_);
  all_.mostUrgent_ = all_.filling_.empty() ? 0 : *all_.filling_.begin();
  all_.ended_.notify_all();
}

void Priorities::Turn::beforeBlocks() {
  if (isOutranked() && fillsGpu()) giveWay();
  if (entry_) ++all_.steps_;
}

bool Priorities::Turn::fillsGpu() const {
  const auto threads = static_cast<uint32_t>(launch_.block.volume());
  return launch_.grid.volume() >
         uint64_t{model_.multiprocessors} *
             occupancy(model_, {threads, 1, launch_.dynamicSharedBytes}).blocks;
}

void Priorities::Turn::giveWay() {
  std::unique_lock lock(all_.mutex_);
  for (uint64_t seen = all_.steps_;
       !all_.ended_.wait_for(lock, patience, [this] { return !isOutranked(); }); seen = all_.steps_)
    if (all_.steps_ == seen) patient_ = false;
}

} // namespace heddle::driver
