// Has the driver compile PTX, and keeps what it makes on disk.
#pragma once

#include <cuda.h>

#include <string>

namespace heddle::gpu {

/// For the current context's GPU: a cubin. If the driver's linker refuses, it is the PTX itself,
/// which the driver may yet compile as it loads it.
std::string compile(std::string ptx);

/// What `compile` gave, in the current context. Throws Error, with the compiler's first complaint.
CUmodule load(const std::string& image);

/// A module of Heddle's own PTX in the current context, through the same cache.
CUmodule loadOwnModule(std::string_view ptx);

} // namespace heddle::gpu
