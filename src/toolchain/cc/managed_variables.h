// clang has no __managed__ variables for CUDA. It takes one for a __device__ variable, which leaves
// a stand-in on the host. This turns each stand-in into a pointer that the runtime fills in, and
// sends the host's code through it.
#pragma once

#include "toolchain/cc/text.h"

namespace heddle::toolchain {

/// `lines` are the host's IR, not yet optimised. Throws Error{Unsupported}.
void redirectManagedVariables(Lines& lines);

} // namespace heddle::toolchain
