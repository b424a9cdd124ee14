// Compiles one source file: CUDA C++ with clang, and C or C++ with the host's compiler.
//
// Each side of CUDA C++ passes through LLVM's IR as text, where device_ir.h, inlined_lines.h and
// host_ir.h add what nvcc has and clang lacks. So Heddle links nothing of clang's.
#pragma once

#include "toolchain/cc/clang_options.h"
#include "toolchain/cc/shared_declarations.h"
#include "toolchain/cc/workspace.h"

#include <filesystem>

namespace heddle::toolchain {

enum class Language : uint8_t { Cuda, Cpp, C };

/// What the sources of one command share.
struct Build {
  const std::filesystem::path& clang;
  const Flags& flags;
  ClangOptions options;
  Workspace workspace;
};

/// Each step throws ToolFailed or Error.
class Source {
public:
  Source(Build& build, std::filesystem::path path, Language language)
      : build_(build), path_(std::move(path)), language_(language) {}

  void writeObject(const std::filesystem::path& output);
  std::string ptx(const Target& target);
  std::string fatbin();
  std::string preprocessed();
  /// Only finds the files that it includes.
  void scan();

  /// The files that the steps so far have read; for certain only if a flag asks for dependencies.
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

private:
  Command cudaCommand() const;
  Command deviceCommand(const Target& target) const;
  Command hostCommand() const;
  std::vector<std::string> allPtx();
  /// Runs a compiler on the source itself.
  void translate(const Command& command, const std::filesystem::path& output);
  void run(const Command& command, const Command& files);
  void runMending(const Command& command);
  void noteHeaders(const std::vector<std::filesystem::path>& headers);

  Build& build_;
  std::filesystem::path path_;
  Language language_;
  std::vector<std::filesystem::path> inputs_;
  bool warnedOfToolkit_ = false;
  SharedDeclarations shared_;
  std::string deviceIr_; ///< Of the last target.
};

} // namespace heddle::toolchain
