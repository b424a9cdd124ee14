// The PTX that GCC makes of OpenACC and OpenMP is for GPUs from before the memory model, and brings
// a runtime library with it. This restates it in the terms that the checks know.
#pragma once

#include "check/probes/probe.h"
#include "ptx/program.h"

namespace heddle::check {

Dialect dialectOf(ptx::FunctionSymbol kernel);

/// Marks the loads and stores that GCC means as atomic, and narrows the runtime's synchronisation
/// to its team. Returns, for each origin, whether it is the runtime's doing and not the user's.
std::vector<bool> restateDirectives(ir::Function& function, const ptx::Program& program,
                                    ptx::FunctionSymbol kernel);

} // namespace heddle::check
