// Tries CUDA drivers out. Each try has a process of its own, so it leaves nothing behind in this
// one, and a crash is only a failed try.
#pragma once

#include "calibrate/card.h"

#include <filesystem>
#include <string>

namespace heddle::cli {

/// All that the system's own driver says of one of its GPUs. Throws Error, saying why
/// there is none.
calibrate::Card describeRealGpu(unsigned index);

/// Runs a small kernel on our driver in that tier and checks what it computes. Throws Error.
void tryKernel(const std::filesystem::path& driver, const char* tier);

/// Throws Error with the dynamic linker's complaint.
void tryLoading(const std::filesystem::path& library);

} // namespace heddle::cli
