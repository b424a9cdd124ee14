// Brings the host side's IR, fresh from clang, in line with what nvcc would compile.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

/// `separatePtx` is the file's device code under -rdc, and else empty. Throws Error.
std::string prepareHostIr(std::string_view ir, const std::vector<std::string>& separatePtx);

} // namespace heddle::toolchain
