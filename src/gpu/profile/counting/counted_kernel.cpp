#include "gpu/profile/counting/counted_kernel.h"

#include "base/error.h"
#include "gpu/real_driver.h"
#include "gpu/rewrite/excerpt.h"
#include "gpu/rewrite/joins.h"
#include "machine/float_environment.h"
#include "profile/kernel/grid_profile.h"
#include "profile/registers.h"

#include <bit>

namespace heddle::gpu::counting {

std::shared_ptr<CountedKernel> CountedKernel::of(std::shared_ptr<Kernel> kernel) {
  const machine::DefaultFloatEnvironment environment;
  Draft draft(*kernel->program, kernel->entry);
  // Its groups would come from the GPU's own mask after each call, and in a recursion that hangs.
  if (draft.excerpt().recurses() && !findJoins(draft, *kernel->program).front().followCalls)
    fail(ErrorKind::Unsupported, "it recurses, and its functions may wait for other threads; "
                                 "profile it without --gpu for its counters");
  isa::LoweredKernel lowered = isa::lowerKernel(*kernel->program, kernel->entry, true);
  return std::make_shared<CountedKernel>(std::move(kernel), std::move(lowered), draft);
}

CountedKernel::CountedKernel(std::shared_ptr<Kernel> kernel, isa::LoweredKernel lowered,
                             Draft& draft)
    : original(std::move(kernel)), card(CardModel::of(original->context.device)),
      symbols(std::move(lowered.symbols)), listing(profile::listAndInstrument(lowered.function)),
      origins(*original->program, draft, lowered.function),
      plan(lowered.function, listing, origins, draft), steering(lowered.function, listing) {
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    require(HEDDLE_REAL(cuFuncGetAttribute)(&value, which, original->function),
            "ask about the kernel");
    return static_cast<uint32_t>(value);
  };
  sharedBytes_ = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  registers_ =
      profile::registersOf(original->entry, card.model, attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                           attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
}

Twin& CountedKernel::twin(Form form) {
  const std::lock_guard lock(mutex_);
  if (const auto found = twins_.find(form); found != twins_.end()) return found->second;
  Draft draft(*original->program, original->entry);
  addGroups(draft, *original->program);
  const uint32_t snippets = addProbes(draft, listing, origins, plan);
  if (form != Form::Whole) makeRehearsal(draft, form, snippets);
  constexpr uint32_t forProbes = 24;
  const uint32_t registers = registers_.registers + forProbes + 2 * plan.held.size();
  return twins_.try_emplace(form, original, draft, registers).first->second;
}

report::KernelProfile CountedKernel::describe(const Launch& launch, Dim3 cluster) const {
  report::KernelProfile profile{.symbol = original->name,
                                .grid = launch.grid,
                                .block = launch.block,
                                .sharedBytes = sharedBytes_ + launch.dynamicSharedBytes};
  profile::placeLaunch(profile, card.model,
                       {.grid = launch.grid,
                        .block = launch.block,
                        .sharedBytes = profile.sharedBytes,
                        .registersPerThread = registers_.registers,
                        .parameterBytes = original->parameters.bytes,
                        .cluster = cluster},
                       registers_);
  return profile;
}

CountedKernel::Key CountedKernel::keyOf(const Launch& launch, Dim3 cluster,
                                        std::span<const std::byte> arguments) const {
  Key key;
  if (steering.followsData) return key;
  const auto add = [&](std::span<const std::byte> bytes) {
    key.insert(key.end(), bytes.begin(), bytes.end());
  };
  const std::array shape{launch.grid, launch.block, cluster, Dim3{launch.dynamicSharedBytes}};
  add(std::as_bytes(std::span(shape)));
  for (const auto& [offset, bytes] : steering.parameters) add(arguments.subspan(offset, bytes));
  return key;
}

std::shared_ptr<Counting> CountedKernel::precedentFor(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto found = precedents_.find(key);
  return found == precedents_.end() ? nullptr : found->second;
}

void CountedKernel::remember(const Key& key, std::shared_ptr<Counting> counting) {
  constexpr size_t mostPrecedents = 256;
  if (key.empty()) return;
  const std::lock_guard lock(mutex_);
  if (precedents_.size() >= mostPrecedents) precedents_.clear();
  precedents_.emplace(key, std::move(counting));
}

bool CountedKernel::takeTurn() {
  const std::lock_guard lock(mutex_);
  if (++launches_ < nextTurn_) return false;
  nextTurn_ = launches_ + 1 + launches_ / alwaysCounted;
  return true;
}

CountedKernel::Size CountedKernel::sizeOf(const Launch& launch) {
  return {std::bit_width(launch.grid.volume()), launch.block};
}

bool CountedKernel::takeTurnToTrace(Size size) {
  constexpr uint64_t alwaysTraced = 16;
  const std::lock_guard lock(mutex_);
  const uint64_t launches = ++cachings_[size].launches;
  return launches <= alwaysTraced || std::has_single_bit(launches);
}

std::vector<profile::Shares> CountedKernel::sharesOf(Size size) {
  const std::lock_guard lock(mutex_);
  return cachings_[size].shares;
}

void CountedKernel::keepShares(Size size, std::vector<profile::Shares> shares) {
  const std::lock_guard lock(mutex_);
  cachings_[size].shares = std::move(shares);
}

} // namespace heddle::gpu::counting
