// The files and folders that a program's flags name, which no rule of the compiler's lists.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace heddle::toolchain {

/// Where the compiler may look for headers and libraries, besides its own folders. It may name
/// more.
std::vector<std::filesystem::path> searchedFolders(const std::vector<std::string>& flags);

/// Objects, archives and options files, however nvcc or GCC is told of them. It may name more.
std::vector<std::filesystem::path> linkedFiles(const std::vector<std::string>& flags);

} // namespace heddle::toolchain
