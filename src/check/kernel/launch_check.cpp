#include "check/kernel/launch_check.h"

#include "base/bits.h"
#include "base/demangle.h"
#include "check/kernel/grid_check.h"
#include "check/probes/instrument.h"
#include "machine/kernel.h"

namespace heddle::check {
namespace {

/// GCC's OpenMP has all the lanes of a warp act as one thread, in lock step, and keeps here which
/// lane leads. Its teams then meet at barriers that stand in different places.
bool runsWarpsAsThreads(const ptx::Module* module) {
  return module != nullptr && module->variable("__nvptx_uni") != nullptr;
}

/// Triton fixes the size of a block, and says where pointer parameters point. nvcc does not.
bool isCompiledFromTiles(const ptx::Module* module, std::string_view kernel) {
  const ptx::Function* entry = module != nullptr ? module->function(kernel) : nullptr;
  if (entry == nullptr || entry->directive("reqntid") == nullptr) return false;
  const auto header =
      module->text().substr(entry->span.begin, entry->body.begin - entry->span.begin);
  return header.find(".ptr .global") != std::string_view::npos;
}

} // namespace

Coverage coverageOf(Checker& checker, std::string_view kernel, const ptx::Module* module) {
  const CheckSettings& settings = checker.settings;
  const bool tracks = settings.uninitialized || settings.barrier;
  if (!settings.covers(kernel)) return {.noteWrites = tracks};
  if (runsWarpsAsThreads(module)) {
    if (settings.race || tracks)
      checker.findings.log().notice(
          "only memory is checked in OpenMP regions that GCC compiled: not "
          "races, barriers or uninitialised values");
    return {.bounds = settings.memory, .noteWrites = tracks};
  }
  return {.bounds = settings.memory,
          .races = settings.race,
          .barriers = settings.barrier,
          .unwritten = settings.uninitialized,
          .taints = tracks,
          .noteWrites = tracks,
          .replicas = isCompiledFromTiles(module, kernel)};
}

LaunchCheck::LaunchCheck(Checker& checker, uint64_t number, const report::HostStack& call)
    : state_(std::make_unique<LaunchState>(checker, number, call)) {}

LaunchCheck::~LaunchCheck() = default;

std::unique_ptr<machine::Instrumentation> LaunchCheck::instrument(const machine::Kernel& kernel,
                                                                  ir::Function& function) {
  auto probes = std::make_unique<KernelProbes>();
  probes->kernel = demangle(kernel.name());
  probes->covers = coverageOf(state_->checker, kernel.name(), kernel.entry().module);
  probes->boundsOffset =
      static_cast<uint32_t>(alignUp(kernel.parameters().bytes, sizeof(uint64_t)));
  check::instrument(function, *probes, state_->checker.sites);
  return probes;
}

std::unique_ptr<machine::GridObserver> LaunchCheck::watch(machine::Launch& launch,
                                                          machine::Instrumentation& instrumentation,
                                                          const uint64_t* symbols,
                                                          machine::Memory& memory) {
  state_->shadow.dropCells();
  state_->checker.findings.log().beginLaunch(launch.kernel->name(), launch.grid.volume());
  return std::make_unique<GridCheck>(
      *state_, launch, static_cast<const KernelProbes&>(instrumentation), symbols, memory);
}

Footprint LaunchCheck::takeFootprint() {
  return {state_->shadow.takeUses(), {state_->acquiredFrom.begin(), state_->acquiredFrom.end()}};
}

bool LaunchCheck::explainedFault() const { return state_->explainedFault; }

} // namespace heddle::check
