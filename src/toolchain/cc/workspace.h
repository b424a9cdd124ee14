// Where the steps of one compilation run, and leave their files.
#pragma once

#include "base/files.h"
#include "toolchain/cc/flags.h"

#include <filesystem>

namespace heddle::toolchain {

/// Under --dryrun nothing is run or written, and every file reads as empty.
class Workspace {
public:
  explicit Workspace(const Flags& flags);

  bool isDry() const { return dry_; }
  /// A new name, such as a.sm_90.ptx for a.cu. The file is removed in the end, unless --keep.
  std::filesystem::path file(const std::filesystem::path& source, std::string_view ending);

  /// Throws ToolFailed.
  void run(const Command& command) const;
  /// The same, but the caller decides what to make of its messages and of a failure.
  ToolResult attempt(const Command& command) const;
  /// Both throw Error{System}. "-" stands for stdout.
  std::string read(const std::filesystem::path& file) const;
  void write(const std::filesystem::path& file, std::string_view contents) const;

private:
  bool dry_, verbose_;
  std::optional<TemporaryFolder> temporary_;
  std::filesystem::path folder_;
  std::vector<std::string> names_;
};

} // namespace heddle::toolchain
