// A fault of NVIDIA's assembler (CUDA 13.0) that twins meet, since they are short of registers.
//
// It works `pointer + index * size` out again rather than keep it across a call, and may then load
// the pointer over the register that still holds the index. The access goes to a wrong address.
#pragma once

#include <string_view>

namespace heddle::gpu {

/// Whether a cubin for sm_70 or later multiplies a half of the very pointer that it has just loaded
/// and is adding to.
bool losesIndex(std::string_view cubin);

} // namespace heddle::gpu
