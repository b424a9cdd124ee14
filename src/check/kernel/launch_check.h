// Checks one launch from the host, and the grids that descend from it.
#pragma once

#include "check/checker.h"
#include "check/footprint.h"
#include "machine/observer.h"
#include "ptx/module.h"

namespace heddle::check {

struct Coverage;
struct LaunchState;

/// On a real GPU. Gives notice of what it leaves out unasked. `module` holds the kernel, and is
/// null with no PTX.
Coverage coverageOf(Checker& checker, std::string_view kernel, const ptx::Module* module);

class LaunchCheck final : public machine::Observer {
public:
  /// `number` is unique in the process, and not zero. `call` is where the host launched it.
  LaunchCheck(Checker& checker, uint64_t number, const report::HostStack& call);
  LaunchCheck(const LaunchCheck&) = delete;
  LaunchCheck& operator=(const LaunchCheck&) = delete;
  ~LaunchCheck() override;

  std::unique_ptr<machine::Instrumentation> instrument(const machine::Kernel& kernel,
                                                       ir::Function& function) override;
  std::unique_ptr<machine::GridObserver> watch(machine::Launch& launch,
                                               machine::Instrumentation& instrumentation,
                                               const uint64_t* symbols,
                                               machine::Memory& memory) override;

  /// Once the launch has ended. Empty unless races are checked.
  Footprint takeFootprint();
  /// Whether the fault that ended the launch has become a finding, and so needs no message.
  bool explainedFault() const;

private:
  std::unique_ptr<LaunchState> state_;
};

} // namespace heddle::check
