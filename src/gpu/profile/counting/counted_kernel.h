// What the counters keep of one kernel: its analysis, its twins and what its launches came to.
#pragma once

#include "gpu/modules/twin.h"
#include "gpu/profile/counting/card_model.h"
#include "gpu/profile/counting/launch_counter.h"
#include "gpu/profile/counting/steering.h"
#include "gpu/profile/counting/twin_text.h"
#include "profile/kernel/model/caches.h"

#include <atomic>
#include <mutex>

namespace heddle::gpu::counting {

/// Safe to use from several threads.
class CountedKernel {
public:
  /// The kernel has PTX. Throws Error, with the reason, if it cannot be counted.
  static std::shared_ptr<CountedKernel> of(std::shared_ptr<Kernel> kernel);
  CountedKernel(std::shared_ptr<Kernel> kernel, isa::LoweredKernel lowered, Draft& draft);

  const std::shared_ptr<Kernel> original;
  const CardModel& card;
  const std::vector<ptx::VariableSymbol> symbols;
  const profile::Listing listing;
  const Origins origins;
  const ProbePlan plan;
  const Steering steering;
  std::atomic<bool> hasStrayed = false;

  /// Throws Error.
  Twin& twin(Form form);
  /// All of a launch's profile up to the occupancy.
  report::KernelProfile describe(const Launch& launch, Dim3 cluster) const;

  /// Two launches with one key come to the same. It is empty if data can steer the kernel.
  using Key = std::vector<std::byte>;
  Key keyOf(const Launch& launch, Dim3 cluster, std::span<const std::byte> arguments) const;
  std::shared_ptr<Counting> precedentFor(const Key& key);
  void remember(const Key& key, std::shared_ptr<Counting> counting);

  /// Whether the next launch that has no precedent is to be counted. A kernel that is launched
  /// again and again must not cost without bound.
  bool takeTurn();
  static constexpr uint64_t alwaysCounted = 2000;

  /// Launches of about one size, which are taken to use the caches alike.
  using Size = std::pair<unsigned, Dim3>;
  static Size sizeOf(const Launch& launch);
  /// The same for sampling, which costs the host far more.
  bool takeTurnToTrace(Size size);
  std::vector<profile::Shares> sharesOf(Size size);
  void keepShares(Size size, std::vector<profile::Shares> shares);

private:
  struct Caching {
    uint64_t launches = 0;
    std::vector<profile::Shares> shares;
  };

  uint32_t sharedBytes_ = 0;
  report::RegisterUse registers_;

  std::mutex mutex_;
  std::map<Form, Twin> twins_;
  std::map<Key, std::shared_ptr<Counting>> precedents_;
  uint64_t launches_ = 0, nextTurn_ = 0;
  std::map<Size, Caching> cachings_;
};

} // namespace heddle::gpu::counting
