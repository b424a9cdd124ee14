// heddle(1).
#pragma once

#include "cli/outline.h"

namespace heddle::cli {

/// In roff, with the `man` macros.
std::string manPage(const Outline& heddle);

} // namespace heddle::cli
