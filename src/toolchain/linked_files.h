// The files that go into a program through its flags, which no rule of the compiler's lists.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace heddle::toolchain {

/// Objects, archives and options files, however nvcc or GCC is told of them. It may name more.
std::vector<std::filesystem::path> linkedFiles(const std::vector<std::string>& flags);

} // namespace heddle::toolchain
