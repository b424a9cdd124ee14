// A toolkit's headers in a folder that compilers always search stand in for those that Heddle
// lacks. The user may not know: the program then depends on NVIDIA's SDK, and builds only here.
#pragma once

#include <filesystem>
#include <vector>

namespace heddle::toolchain {

bool isToolkit(const std::filesystem::path& folder);

/// Such folders on this machine. Most have none.
std::vector<std::filesystem::path> toolkitsSearchedUnasked();

/// Warns of the first of `headers` that is NVIDIA's and lies in one of `toolkits`, if one does.
bool warnOfToolkitHeader(const std::filesystem::path& source,
                         const std::vector<std::filesystem::path>& headers,
                         const std::vector<std::filesystem::path>& toolkits);

} // namespace heddle::toolchain
