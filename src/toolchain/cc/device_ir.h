// Brings the device side's IR, fresh from clang, in line with what nvcc would compile.
#pragma once

#include "toolchain/cc/clang_options.h"

#include <string>
#include <string_view>

namespace heddle::toolchain {

/// Unless it `keepsFunctions`, only kernels stay visible, so the optimiser drops what they do not
/// use.
std::string prepareDeviceIr(std::string_view ir, const ClangOptions& options);

} // namespace heddle::toolchain
