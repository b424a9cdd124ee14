#include "gpu/check/kernels/kernel_checks.h"

#include "base/error.h"
#include "check/kernel/launch_check.h"
#include "gpu/check/kernels/narration.h"
#include "gpu/check/kernels/outfit.h"
#include "report/host_stack.h"

#include <deque>
#include <fmt/format.h>

namespace heddle::gpu {
namespace {

/// A stream holds about a thousand.
constexpr size_t launchesRemembered = 8192;

} // namespace

struct KernelChecks::State {
  struct Kept {
    Kept(Allocations& allocations, const Context& context) : station(allocations, context) {}

    Station station;
    std::vector<Narration::Count*> counts; ///< Of each event.
  };

  State(check::Checker& owner, Allocations& memory, Order& streams, Replays& confirmer)
      : checker(owner), allocations(memory), order(streams), replays(confirmer) {}

  std::shared_ptr<CheckedKernel> checkedFormOf(const std::shared_ptr<Kernel>& kernel);
  Launched& begin(const Launch& launch, const std::shared_ptr<Kernel>& kernel,
                  CheckedKernel::Form& form);
  /// False if the launch is invalid in itself.
  bool launch(const Launch& launch, const std::shared_ptr<Kernel>& kernel, Lock& lock);
  void collect(Kept& context);

  check::Checker& checker;
  Allocations& allocations;
  Order& order;
  Replays& replays;
  Narration narration{checker, order, replays};
  Outfitter outfitter{checker, allocations, order};

  std::map<Context, Kept> contexts;
  std::map<const Kernel*, std::shared_ptr<CheckedKernel>> kernels;
  std::deque<Launched> launches; ///< The latest, in order.
  uint64_t launchCount = 0;
};

std::shared_ptr<CheckedKernel>
KernelChecks::State::checkedFormOf(const std::shared_ptr<Kernel>& kernel) {
  if (!kernels.contains(kernel.get()))
    std::erase_if(kernels, [](const auto& each) { return each.second->kernel->isUnloaded(); });
  std::shared_ptr<CheckedKernel>& checked = kernels[kernel.get()];
  if (!checked)
    checked = std::make_shared<CheckedKernel>(
        kernel, check::coverageOf(checker, kernel->name, kernel->entry.module));
  return checked;
}

Launched& KernelChecks::State::begin(const Launch& launch, const std::shared_ptr<Kernel>& kernel,
                                     CheckedKernel::Form& form) {
  if (launches.size() == launchesRemembered) launches.pop_front();
  Launched& launched =
      launches.emplace_back(++launchCount, 0, kernel, form.probed, launch.grid, launch.block,
                            launch.dynamicSharedBytes, report::captureStack());
  if (form.firstSite != 0 || form.probed->sites.empty()) return launched;

  for (ProbedKernel::Site& site : form.probed->sites)
    site.probe.site = checker.sites.add(site.location);
  form.firstSite = form.probed->sites.front().probe.site;
  narration.noteShuffles(launched);
  if (form.probed->sites.size() > abi::record::sites && form.probed->facts.covers.races)
    checker.findings.log().notice(
        fmt::format("{} is so long that only the first part of its code was checked for races",
                    form.probed->facts.kernel));
  return launched;
}

bool KernelChecks::State::launch(const Launch& launch, const std::shared_ptr<Kernel>& kernel,
                                 Lock& lock) {
  if (!kernel->program) fail(ErrorKind::NoPtx, "{}", kernel->whyNoPtx);
  const std::shared_ptr<CheckedKernel> checked = checkedFormOf(kernel);
  const std::optional<CheckedKernel::Choice> choice =
      withoutLock(lock, [&] { return checked->choose(launch); });
  if (!choice) return false;

  const Context& context = launch.queue.context;
  Station& station = contexts.try_emplace(context, allocations, context).first->second.station;
  const std::vector<std::byte> arguments = kernel->argumentsOf(launch);
  Launched& launched = begin(launch, kernel, *choice->form);
  Outfitter::Outfit outfit = outfitter.outfit(launch, arguments, *choice, station, launched);

  const ProbedKernel& probed = *choice->form->probed;
  const uint64_t number = launched.number;
  const bool mayReplay = probed.synchronises() && probed.facts.covers.races;
  if (mayReplay)
    replays.before(launch, {number, kernel, arguments, launched.call, std::move(outfit.memory),
                            probed.unfollowed.hidesRaces});
  const CUresult result = withoutLock(lock, [&] {
    return choice->form->twin->launch(launch, {arguments, outfit.added, choice->extraSharedBytes});
  });
  if (mayReplay) replays.after(launch, number);
  if (result != CUDA_SUCCESS) fail(ErrorKind::System, "the driver would not launch it with probes");
  checker.findings.log().beginLaunch(kernel->name, 0);
  return true;
}

void KernelChecks::State::collect(Kept& context) {
  while (const abi::Event* event = context.station.nextEvent()) {
    const uint64_t index = event->launch - launches.front().number;
    const bool isRemembered = index < launches.size();
    context.counts.push_back(isRemembered ? narration.tell(*event, launches[index]) : nullptr);
    if (!isRemembered || context.station.isFull())
      checker.findings.log().notice("the GPU's probes had more to say than could be kept, so some "
                                    "findings are missing; narrow the check with --kernel");
  }
}

KernelChecks::KernelChecks(check::Checker& checker, Allocations& allocations, Order& order,
                           Replays& replays)
    : state_(std::make_unique<State>(checker, allocations, order, replays)) {
  allocations.onTaintCopied = [this](check::SiteId origin, report::Severity severity,
                                     const report::HostStack& call) {
    collect();
    state_->narration.tellCopied(origin, severity, call);
  };
}

KernelChecks::~KernelChecks() = default;

KernelChecks::Outcome KernelChecks::launch(const Launch& launch, const Issue& untouched,
                                           Lock& lock) {
  const std::shared_ptr<Kernel> kernel = withoutLock(lock, [&] { return Kernel::of(launch); });
  if (!kernel || !kernel->hasArguments(launch)) return {untouched()};
  const bool isWanted = state_->checker.settings.covers(kernel->name);
  std::string reason = "its launch seemed to be invalid";
  try {
    if (isWanted && state_->launch(launch, kernel, lock)) return {.isProbed = true};
  } catch (const Error& error) {
    reason = error.what();
  }
  const CUresult result = untouched();
  if (result != CUDA_SUCCESS) return {result};
  report::FindingLog& log = state_->checker.findings.log();
  isWanted ? log.unchecked(kernel->name, reason) : log.beginLaunch(kernel->name, 0);
  return {};
}

void KernelChecks::noteUnseenWork() { state_->outfitter.noteUnseenWork(); }

void KernelChecks::collect() {
  for (auto& [context, kept] : state_->contexts) state_->collect(kept);
}

void KernelChecks::ending(const Context& context) {
  std::erase_if(state_->kernels,
                [&](const auto& entry) { return entry.second->kernel->context == context; });
  const auto kept = state_->contexts.find(context);
  if (kept == state_->contexts.end()) return;
  state_->collect(kept->second);
  state_->narration.finish();
  const InContext inside(context);
  const std::vector<uint32_t> repeats = kept->second.station.repeats();
  for (size_t event = 0; event < repeats.size(); ++event)
    if (Narration::Count* count = kept->second.counts[event]) *count += repeats[event];
  state_->contexts.erase(kept);
}

} // namespace heddle::gpu
