// `heddle cc` on top of NVIDIA's compiler.
#pragma once

#include "toolchain/cc/flags.h"
#include "toolchain/compilers.h"

namespace heddle::toolchain {

/// Throws ToolFailed or Error.
void compileWithNvcc(const Compiler& nvcc, const Flags& flags);

} // namespace heddle::toolchain
