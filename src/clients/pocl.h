// OpenCL programs reach the driver through PoCL's CUDA device, which compiles their kernels to PTX.
#pragma once

#include <filesystem>

namespace heddle::clients {

/// If such a PoCL is installed, sets the variables that make it the command's only OpenCL platform.
/// `lines` asks for its kernels' source lines, for a tool.
void preferPocl(const std::filesystem::path& program, const std::filesystem::path& ownToolkit,
                bool lines);

} // namespace heddle::clients
