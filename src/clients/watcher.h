// Watches a program's calls of NVRTC and nvJitLink, and keeps the PTX of each cubin that it takes.
#pragma once

#include "clients/compiler_call.h"

namespace heddle::clients {

/// What both the driver and the layer in front of a real one export as `compilerWatcherName`.
int watchCompiler(const CompilerCall& call, CompilerServer withLineInfo);

} // namespace heddle::clients
