// Chooses the loops at which gangs take turns.
#pragma once

#include "jit/plan.h"

namespace heddle::jit {

/// For a plan whose gangs are in step.
std::vector<Plan::Relay> findRelays(const Plan& plan);

} // namespace heddle::jit
