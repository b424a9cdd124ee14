// NVIDIA's own shared libraries, whose kernels and allocations nobody else can mend.
#pragma once

#include <algorithm>
#include <string_view>

namespace heddle::gpu {

/// Whether the file is the driver or one of those libraries. The runtime is not among them.
inline bool isNvidiasLibrary(std::string_view path) {
  constexpr std::string_view stems[] = {
      "libcublas",   "libcudnn",    "libcufft",    "libcufile",  "libcupti",   "libcurand",
      "libcusolver", "libcusparse", "libcutensor", "libcudss",   "libnccl",    "libnpp",
      "libnvidia-",  "libnvinfer",  "libnvjpeg",   "libnvshmem", "libnvcuvid", "libnvoptix"};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.find(".so") != std::string_view::npos &&
         std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

} // namespace heddle::gpu
