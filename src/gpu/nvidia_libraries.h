// NVIDIA's own shared libraries, whose kernels and allocations nobody else can mend.
#pragma once

#include <algorithm>
#include <string_view>

namespace heddle::gpu {

/// Whether the file is the driver or one of those libraries. The runtime is not among them.
inline bool isNvidiasLibrary(std::string_view path) {
  constexpr std::string_view families[] = {"libcudnn",   "libcudss",   "libcufile",
                                           "libcupti",   "libnvcuvid", "libnvidia-",
                                           "libnvinfer", "libnvoptix", "libnvshmem"};
  // Users name their wrappers after these, as in libcublas_helpers.so, so the whole name must fit.
  constexpr std::string_view names[] = {
      "libcublas",   "libcublasLt",   "libcublasmp", "libcufft",      "libcufftMp",
      "libcufftw",   "libcurand",     "libcusolver", "libcusolverMg", "libcusolverMp",
      "libcusparse", "libcusparseLt", "libcutensor", "libcutensorMg", "libcutensornet",
      "libnccl",     "libnppc",       "libnppial",   "libnppicc",     "libnppidei",
      "libnppif",    "libnppig",      "libnppim",    "libnppist",     "libnppisu",
      "libnppitc",   "libnpps",       "libnvjpeg",   "libnvjpeg2k"};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.find(".so") == std::string_view::npos) return false;
  if (std::ranges::any_of(families, [&](std::string_view each) { return name.starts_with(each); }))
    return true;
  // A wheel's copy has a hash after a hyphen.
  return std::ranges::count(names, name.substr(0, name.find_first_of(".-"))) != 0;
}

} // namespace heddle::gpu
