// What the JIT makes of the way that loops step through memory.
#pragma once

#include "jit/plan.h"

namespace heddle::jit {

/// For each block, whether it is the latch of a loop that need not look for the end of the launch:
/// one with no other inside it that walks along global memory, and so soon ends or faults.
std::vector<bool> findWalks(const ir::Function& function);

/// For a plan whose gangs are in step.
std::vector<Plan::Relay> findRelays(const Plan& plan);

} // namespace heddle::jit
