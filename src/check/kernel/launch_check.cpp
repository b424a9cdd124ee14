#include "check/kernel/launch_check.h"

#include "base/bits.h"
#include "base/demangle.h"
#include "check/kernel/grid_check.h"
#include "check/probes/directives.h"
#include "check/probes/instrument.h"
#include "isa/openmp_runtime.h"
#include "machine/kernel.h"

namespace heddle::check {
namespace {

/// Triton fixes the size of a block, and says where pointer parameters point. nvcc does not.
bool isCompiledFromTiles(const ptx::Module* module, std::string_view kernel) {
  const ptx::Function* entry = module != nullptr ? module->function(kernel) : nullptr;
  if (entry == nullptr || entry->directive("reqntid") == nullptr) return false;
  const auto header =
      module->text().substr(entry->span.begin, entry->body.begin - entry->span.begin);
  return header.find(".ptr .global") != std::string_view::npos;
}

Coverage askedFor(const CheckSettings& settings, std::string_view kernel,
                  const ptx::Module* module) {
  const bool tracks = settings.uninitialized || settings.barrier;
  if (!settings.covers(kernel)) return {.noteWrites = tracks};
  return {.bounds = settings.memory,
          .races = settings.race,
          .barriers = settings.barrier,
          .unwritten = settings.uninitialized,
          .taints = tracks,
          .noteWrites = tracks,
          .replicas = isCompiledFromTiles(module, kernel)};
}

} // namespace

Coverage coverageOf(Checker& checker, std::string_view kernel, const ptx::Module* module) {
  const Coverage asked = askedFor(checker.settings, kernel, module);
  if (module == nullptr || !isa::isGccOpenMp(*module)) return asked;
  if (asked.races || asked.taints)
    checker.findings.log().notice(
        "on a real GPU only memory is checked in OpenMP regions that GCC compiled; leave out --gpu "
        "to check races and uninitialised values");
  return {.bounds = asked.bounds, .noteWrites = asked.noteWrites};
}

LaunchCheck::LaunchCheck(Checker& checker, uint64_t number, const report::HostStack& call)
    : state_(std::make_unique<LaunchState>(checker, number, call)) {}

LaunchCheck::~LaunchCheck() = default;

std::unique_ptr<machine::Instrumentation> LaunchCheck::instrument(const machine::Kernel& kernel,
                                                                  ir::Function& function) {
  auto probes = std::make_unique<KernelProbes>();
  probes->kernel = demangle(kernel.name());
  probes->covers = askedFor(state_->checker.settings, kernel.name(), kernel.entry().module);
  probes->dialect = dialectOf(kernel.entry());
  if (probes->dialect != Dialect::Cuda)
    probes->runtimeOrigins = restateDirectives(function, kernel.program(), kernel.entry());
  // Its barriers are all the runtime's, whose threads meet from different places by design.
  probes->covers.barriers &= probes->dialect != Dialect::OpenMp;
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
