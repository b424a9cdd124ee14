// NVIDIA's libraries that Heddle has its own builds of.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace heddle {

struct LibraryName {
  std::string_view soname;

  /// Whether a file is the library, named with this major version or with none.
  constexpr bool isCalled(std::string_view file) const {
    return file == soname.substr(0, soname.rfind('.')) || file == soname ||
           (file.starts_with(soname) && file[soname.size()] == '.');
  }
};

inline constexpr std::array<LibraryName, 11> replacedLibraries = {{
    {"libcublas.so.13"},
    {"libcublasLt.so.13"},
    {"libnvblas.so.13"},
    {"libcufft.so.12"},
    {"libcurand.so.10"},
    {"libcusparse.so.12"},
    {"libcusolver.so.12"},
    // CUDA 12's come last, so that a name with no version means CUDA 13's.
    {"libcublas.so.12"},
    {"libcublasLt.so.12"},
    {"libcufft.so.11"},
    {"libcusolver.so.11"},
}};

/// Null if `file`, a name without a folder, is none of them.
constexpr const LibraryName* findReplacedLibrary(std::string_view file) {
  const auto* found = std::ranges::find_if(replacedLibraries,
                                           [&](const auto& each) { return each.isCalled(file); });
  return found == replacedLibraries.end() ? nullptr : found;
}

} // namespace heddle
