// Runs the steps of a compilation.
#pragma once

#include "base/process.h"

#include <exception>

namespace heddle::toolchain {

/// The tool has said why, so only its exit status is left to pass on.
struct ToolFailed : std::exception {
  explicit ToolFailed(int status) : status(status) {}
  int status;
};

/// Runs a command on this process's streams. Throws ToolFailed, or Error{System}.
void runStep(const Command& command);

/// Writes the command to stderr, as nvcc's -v does.
void showStep(const Command& command);

inline Command operator+(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline void operator+=(Command& first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
}

/// Heddle's libraries are shared ones, and hold what NVIDIA's helper archives do. This gives the
/// name to link for `-lNAME`; empty if none is needed.
std::string ownLibrary(const std::string& name);

} // namespace heddle::toolchain
