// GCC links its OpenMP runtime into each program's PTX. The runtime runs regions and tasks through
// pointers, and they call it back, so a kernel that took in all that it might call would hold many
// copies of the whole program. This says how little of that a kernel can reach.
#pragma once

#include "ptx/program.h"

#include <vector>

namespace heddle::isa {

/// Whether GCC compiled it for OpenMP, where all the lanes of a warp act as one thread.
bool isGccOpenMp(const ptx::Module& module);

class OpenMpRuntime {
public:
  OpenMpRuntime(const ptx::Program& program, ptx::FunctionSymbol kernel);

  /// What a pointer that has been through memory can name.
  const std::vector<ptx::FunctionSymbol>& indirectTargets() const { return targets_; }
  /// Every barrier can call the scheduler of tasks, but does so only once there are some.
  bool neverCalls(const ptx::Function& function) const;
  /// The scheduler and the tasks call each other, so they are best lowered once.
  bool hasTasks() const { return hasTasks_; }

private:
  std::vector<ptx::FunctionSymbol> targets_;
  bool hasTasks_ = false;
};

} // namespace heddle::isa
