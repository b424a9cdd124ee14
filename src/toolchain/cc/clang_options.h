// What nvcc's flags mean to clang.
#pragma once

#include "toolchain/cc/flags.h"
#include "toolchain/cc/targets.h"

namespace heddle::toolchain {

constexpr unsigned newestClangTarget = 90;

struct ClangOptions {
  /// Throws Error{InvalidInput} for a flag that clang cannot honour. It only warns of one that
  /// would not have changed what the program computes.
  explicit ClangOptions(const Flags& flags);

  std::vector<Target> targets;
  bool separate = false;       ///< -rdc
  bool keepsFunctions = false; ///< Even device functions that no kernel calls.
  bool keepsAbi = false;       ///< Since another compiler's PTX may call those.
  bool optimises = true;       ///< Device code.

  Command preprocessor;  ///< For sources of every language.
  std::string standard;  ///< For C++ and CUDA C++.
  Command cuda;          ///< For both sides of CUDA C++.
  Command device;        ///< For its device side, on the way to LLVM's IR.
  Command backEnd;       ///< From there to PTX.
  Command host;          ///< For all host code, and for the link.
  std::string assembler; ///< Left in the fatbin, for whatever turns its PTX into machine code.

  /// Those whose headers deserve a warning (toolkit_headers.h). None if the user has named one.
  std::vector<std::filesystem::path> unaskedToolkits;
};

} // namespace heddle::toolchain
