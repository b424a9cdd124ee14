// `heddle cc` on top of clang and Heddle's own headers.
#pragma once

#include "toolchain/cc/flags.h"
#include "toolchain/compilers.h"

namespace heddle::toolchain {

/// Throws ToolFailed or Error.
void compileWithClang(const Compiler& clang, const Flags& flags);

} // namespace heddle::toolchain
