// Clang 19 has no `__grid_constant__`, but LLVM has. include/host_defines.h makes it an annotation.
#pragma once

#include "toolchain/cc/text.h"

namespace heddle::toolchain {

/// Puts LLVM's own mark in place of each such annotation, in IR that is fresh from clang.
void markGridConstants(Lines& lines);

} // namespace heddle::toolchain
