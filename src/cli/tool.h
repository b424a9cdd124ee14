// What `heddle check` and `heddle profile` share, as tools that watch a command and then judge it.
#pragma once

#include <string_view>

namespace heddle::cli {

/// ThreadSanitizer's, and one that programs seldom give themselves.
constexpr int findingsStatus = 66;

/// Sends the program's NVTX calls to the driver, unless the user has chosen another tool for them.
void receiveNvtx(bool realGpu = false);

/// A kernel runs under one tool. So if this process has `folderVariable` from an enclosing `tool`,
/// the command is taken away from that, with a warning.
void leaveEnclosingTool(const char* folderVariable, std::string_view tool);

/// A shell ends its loop, and `make` its build, only if the interrupted command dies of the signal.
bool wasInterrupted(int waitStatus);

/// Whether the report on stderr may have colour.
bool reportHasColour();

} // namespace heddle::cli
