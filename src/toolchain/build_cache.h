// Keeps compiled programs under the contents of every file that went into them.
//
// One entry gives the files that a recipe (compiler, flags, source path) last read. Another gives,
// for the recipe, those files' contents and the paths of their namesakes, the digest of the
// program, which names its folder.
#pragma once

#include "base/cache/store.h"
#include "base/files.h"
#include "base/folder_lock.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

/// A program that it gives stays until this process, and all that it starts, have ended.
class BuildCache {
public:
  /// `searched` is where the recipe looks for files. Throws Error{System} if the cache cannot be
  /// used.
  BuildCache(const std::filesystem::path& root, std::string_view recipe,
             std::vector<std::filesystem::path> searched = {});

  /// The program of that name, if it is whole and its inputs are as they were.
  std::optional<std::filesystem::path> find(const std::filesystem::path& name) const;

  /// Waits for others that have asked, until they let go of the result. It is for runs that are
  /// known to start together.
  FolderLock takeTurn() const;

  /// A folder to build in. It is outside the cache, so that a full disk there fails no compiler.
  TemporaryFolder startBuild() const;

  /// Copies a program from that folder into the cache. It stays out if an input has changed since
  /// `startBuild`, as nobody knows then which contents the compiler saw. Throws Error{System}.
  std::optional<std::filesystem::path> keep(const std::filesystem::path& program,
                                            const std::vector<std::filesystem::path>& inputs) const;

private:
  cache::Store store_;
  std::filesystem::path folder_;
  std::string recipe_;
  std::vector<std::filesystem::path> searched_;
};

} // namespace heddle::toolchain
