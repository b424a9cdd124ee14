// Triton runs ptxas itself, and leaves each kernel's PTX beside the cubin in its cache.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle::clients {

/// Looks in the caches that this process's Triton and `torch.compile` use, and changes none.
std::optional<std::string> findTritonPtx(std::string_view cubin);

} // namespace heddle::clients
