// The pass that puts a kernel under check.
#pragma once

#include "check/probes/probe.h"

namespace heddle::check {

/// Takes an annotated function, and fills in all of `probes` but the kernel's name, its coverage,
/// what concerns its dialect and `boundsOffset`, which it reads.
void instrument(ir::Function& function, KernelProbes& probes, Sites& sites);

/// With no label and no thread.
report::Location locationOf(const ir::Origin& origin, const std::string& kernel);

} // namespace heddle::check
