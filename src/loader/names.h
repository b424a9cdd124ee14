// What the loader and the `heddle` program that installs it must agree on.
#pragma once

#include <cstdint>
#include <string_view>

namespace heddle::loader {

/// The audit libraries, in lib/heddle: for the virtual GPU, and for a real one.
constexpr const char* virtualLoaderFile = "libheddle_loader.so";
constexpr const char* gpuLoaderFile = "libheddle_gpu_loader.so";

constexpr const char* driverFile = "libcuda.so.1";
constexpr const char* runtimeFile = "libcudart.so.13";
constexpr const char* runtime12File = "libcudart.so.12";
constexpr const char* nvmlFile = "libnvidia-ml.so.1";
constexpr const char* passThroughFile = "libheddle_gpu.so";

/// The runtimes of CUDA 13 and 12 lay out structures differently, under the same function names.
enum class Generation : uint8_t { Cuda13, Cuda12, Older };

/// The status of a run that Heddle itself ends. `env` and `timeout` use the same.
constexpr int failureStatus = 125;

constexpr std::string_view fileName(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

/// Whether `path` names the library `stem`, with or without a version: libcuda.so, libcuda.so.1.
constexpr bool isLibrary(std::string_view path, std::string_view stem) {
  std::string_view name = fileName(path);
  if (!name.starts_with(stem)) return false;
  name.remove_prefix(stem.size());
  return name.empty() ||
         (name.front() == '.' && name.find_first_not_of("0123456789.") == std::string_view::npos);
}

constexpr bool isDriver(std::string_view path) { return isLibrary(path, "libcuda.so"); }

constexpr bool isRuntime12(std::string_view path) { return isLibrary(path, runtime12File); }

constexpr bool isRuntime(std::string_view path) {
  return fileName(path) == "libcudart.so" || isLibrary(path, runtimeFile);
}

} // namespace heddle::loader
