// What is where in the cache. Its folder may hold others' files too, so Heddle knows its own by
// their names.
#pragma once

#include <string_view>

namespace heddle::cache {

struct Part {
  std::string_view folder;
  std::string_view title; ///< For `heddle cache`.
  /// Whether a user's own folder could have that name, and so be the same folder.
  bool hasCommonName = false;
};

constexpr Part code{"code", "kernels compiled by the JIT", true};
constexpr Part programs{"programs-v1", "programs compiled from source files"};
constexpr Part registers{"registers-v1", "register counts from ptxas"};
constexpr Part gpuCode{"gpu", "kernels with probes, for --gpu", true};
/// A folder for each client, and for the PTX and the sources of their kernels.
constexpr Part clients{"clients-1", "what CuPy, Numba, Triton and PoCL compile"};

/// Within `clients`. PoCL's files name each other, so they stay or go together.
constexpr std::string_view poclFolder = "pocl";

constexpr std::string_view entrySuffix = ".heddle";
/// An empty folder, whose time is that of the last trim.
constexpr std::string_view trimMark = ".heddle-trimmed";

} // namespace heddle::cache
