// PyTorch's CUDA builds, whose users can do nothing with advice on how to compile or link.
#pragma once

#include <string_view>

namespace heddle {

constexpr bool isPyTorchLibrary(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.starts_with("libtorch_cuda") || path.starts_with("libtorch_global_deps.") ||
         path.starts_with("libc10_cuda.");
}

constexpr std::string_view pyTorchAdvice =
    "PyTorch's own CUDA operations cannot run on a CPU: its kernels, and the libraries of NVIDIA's "
    "that it calls, are machine code with no PTX, which is what Heddle runs. Compute on the CPU "
    "(CUDA_VISIBLE_DEVICES= hides the GPU), and give Triton's kernels or your own their data with "
    "`.cuda()` or `heddle.to_device()`; or use a real GPU with `heddle run --gpu`";

} // namespace heddle
