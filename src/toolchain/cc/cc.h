// `heddle cc`: takes nvcc's flags, and makes programs that carry PTX and link Heddle's runtime.
#pragma once

#include "base/process.h"

namespace heddle::toolchain {

/// Gives the exit status; the compilers write to this process's streams. Throws Error.
int runCc(const Command& words);

} // namespace heddle::toolchain
