// Chooses between nvcc and clang, and finds what Heddle brings for them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

struct Compiler {
  enum Kind : uint8_t { Nvcc, Clang };

  Kind kind = Nvcc;
  std::filesystem::path path;
  std::string version; ///< "13.0.88" or "19.1.7".
};

/// What `name` asks for, or else HEDDLE_COMPILER. Empty if neither does. Throws
/// Error{InvalidInput}.
std::optional<Compiler::Kind> requestedCompiler(std::string_view name);

/// The one requested, else nvcc where there is one of CUDA 13, else clang. Throws
/// Error{InvalidInput}, with what to install.
Compiler chooseCompiler(std::string_view name);

/// Each clang that might serve, best first. This runs none of them.
std::vector<std::filesystem::path> clangCandidates();

/// Beside this program: Heddle's headers, and its libraries. Both throw Error{System}.
std::filesystem::path headerFolder();
std::filesystem::path libraryFolder();

} // namespace heddle::toolchain
