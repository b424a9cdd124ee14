// `__cluster_dims__` and `__maxnreg__`, for which clang has no attributes. include/host_defines.h
// makes each an annotation, which is turned into the kernel's directive here.
#pragma once

#include <string>
#include <string_view>

namespace heddle::toolchain {

/// Gives `ptx` with the directives that the annotations in its `ir` ask for.
std::string addKernelDirectives(std::string ptx, std::string_view ir);

} // namespace heddle::toolchain
