// For a GPU, clang passes every class as a copy of its bytes, and then destroys the original. That
// breaks one that points into itself, or that the callee moves from. In C++ such an argument is
// always a temporary of the caller's, so the callee can be given its address instead.
#pragma once

#include "toolchain/cc/text.h"

#include <set>

namespace heddle::toolchain {

/// With `ofAllTypes`, files that are compiled apart agree. Without it, only those types change
/// whose temporaries a constructor or a destructor sees, and the others stay in registers.
void passClassesInPlace(Lines& lines, const std::set<std::string>& kernels, bool ofAllTypes);

} // namespace heddle::toolchain
