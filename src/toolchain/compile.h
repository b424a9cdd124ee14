// Turns one source file into a program that Heddle can run, through the cache: CUDA C++ by nvcc,
// and directives by GCC.
#pragma once

#include "base/files.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

constexpr unsigned oldestTarget = 75; ///< That CUDA 13 compiles for.

struct CompileRequest {
  std::filesystem::path source;
  unsigned target = 0;      ///< 90 for compute capability 9.0.
  bool machineCode = false; ///< Whether a real GPU will run it. There is always PTX.
  bool hostLines = false;   ///< Whether the host's code gets debug information too.
  std::vector<std::string> flags;
  std::vector<std::filesystem::path> compilers; ///< See nvccCandidates.
  std::optional<std::filesystem::path> cache;
};

struct Program {
  std::filesystem::path path;
  /// Holds the program if the cache does not, and must then outlive its run.
  std::optional<TemporaryFolder> temporary;
};

/// Ends in `.cu`, in any letter case.
bool hasCudaName(const std::filesystem::path& file);
bool hasSourceName(const std::filesystem::path& file);

/// What the compiler says goes to stderr. Throws Error.
Program compile(const CompileRequest& request);

/// A fatbin of the source's device code, which needs no `main`. It is not cached.
std::string compileDeviceCode(const CompileRequest& request);

/// The prerequisites in a Make rule, as nvcc or GCC writes it.
std::vector<std::filesystem::path> parseDependencies(std::string_view rule);

} // namespace heddle::toolchain
