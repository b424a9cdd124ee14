// What the fuzzers run, and what the tests replay. Each function takes one input as far as Heddle
// would, and throws Error if it is refused. Any other exception, or Error{Internal}, is a finding.
#pragma once

#include "base/error.h"

#include <optional>
#include <string>
#include <string_view>

namespace heddle::fuzz {

void fatbin(std::string_view input);
/// Cubins, the host's objects and archives, and the programs that the loader reads.
void elf(std::string_view input);
/// Declarations, initialisers and bodies, then each kernel's lowering.
void ptx(std::string_view input);
void model(std::string_view input);
void suppressions(std::string_view input);
/// A process's findings, profile or totals, the terms of a check, or a baseline.
void report(std::string_view input);

using Reader = void (*)(std::string_view input);

/// The message, if `action` refuses its input.
template <class Action> std::optional<std::string> refusalOf(const Action& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Internal) throw;
    return error.what();
  }
}

} // namespace heddle::fuzz
