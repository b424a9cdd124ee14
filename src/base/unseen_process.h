// Runs a tool from inside the user's process, which must not be able to tell.
#pragma once

#include "base/process.h"

#include <chrono>
#include <filesystem>

namespace heddle {

enum class Ending : uint8_t { Succeeded, Failed, TimedOut };

/// The program gets no SIGCHLD, its `wait` calls find no child, and its fork handlers do not run.
/// The tool gets none of its files and next to none of its environment, so neither Heddle's loader
/// nor a sanitizer. Its stdout and stderr go to `log`, and its temporary files beside that. It is
/// killed when `limit` has passed, or when this process ends.
Ending runUnseen(const Command& command, const std::filesystem::path& log,
                 std::chrono::milliseconds limit);

} // namespace heddle
