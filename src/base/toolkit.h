// Finds the programs of the CUDA toolkits on this machine.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace heddle {

/// Whether HEDDLE_TOOLKIT=none asks that no toolkit be used.
bool toolkitsAreHidden();

/// Each program of that name in PATH, $CUDA_HOME, $CUDA_PATH, /usr/local/cuda and `ownToolkit`, in
/// that order. This runs none of them.
std::vector<std::filesystem::path> toolkitPrograms(std::string_view name,
                                                   const std::filesystem::path& ownToolkit);

} // namespace heddle
