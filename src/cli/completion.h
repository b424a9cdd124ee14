// Shell completion. The scripts know nothing of the grammar: they ask `heddle complete`.
#pragma once

#include "base/process.h"
#include "cli/outline.h"

#include <string_view>

namespace heddle::cli {

/// What to load into bash, zsh or fish. Throws Error{InvalidInput} for another shell.
std::string completionScript(std::string_view shell);

/// What may stand in place of the last of `words`, which follow `heddle`. The first line is one of:
///
///     words       each further line has a candidate, a tab, and what it means
///     files       the shell should offer files
///     command N   the last N words are another program's command line
std::string complete(const Outline& heddle, const Command& words);

} // namespace heddle::cli
