// Heddle's own files, and how a process is made to load them.
#pragma once

#include "base/process.h"

#include <filesystem>
#include <string_view>

namespace heddle::cli {

/// The file of that name in ../lib/heddle, seen from this program. Throws Error if it is missing.
std::filesystem::path installedLibrary(std::string_view file);

/// Where `scripts/setup nvcc` puts a CUDA toolkit if the machine has none.
std::filesystem::path ownToolkit();

/// The audit library for a real GPU or the virtual one. Throws Error if a library is missing, or is
/// where the dynamic linker would not take it from.
std::filesystem::path usableLoader(bool realGpu);

/// Makes every program that starts from now on load the audit library.
void installLoader(const std::filesystem::path& loader);

/// Puts the folder of Heddle's nvidia-smi first in PATH, or for a real GPU takes it out.
void installPrograms(bool realGpu);

/// Inside another `heddle run`, this starts the program afresh without that run's audit library,
/// which would pass its own driver off as a real one.
void leaveEnclosingRun(const Command& words);

} // namespace heddle::cli
