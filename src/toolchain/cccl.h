// Finds Thrust, CUB and libcu++ for clang. nvcc brings its own.
#pragma once

#include <filesystem>
#include <vector>

namespace heddle::toolchain {

/// The folders to include from: those of HEDDLE_CCCL, else of the first CCCL in a usual place, else
/// none. Throws Error{InvalidInput} if the variable names no CCCL.
std::vector<std::filesystem::path> ccclFolders();

/// Throws Error{InvalidInput}, with how to get CCCL, if one of these headers is a missing part of
/// it.
void explainMissingCccl(const std::vector<std::filesystem::path>& headers);

} // namespace heddle::toolchain
