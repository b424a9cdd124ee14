// Keeps compiled programs under the contents of every file that went into them.
//
// A recipe (compiler, flags, source path) has a folder. In it, `inputs` lists the files that the
// latest build read, and each build has a folder named after a digest of those files. Both appear
// by `rename`, so concurrent runs need no lock.
#pragma once

#include "base/files.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

class BuildCache {
public:
  BuildCache(const std::filesystem::path& root, std::string_view recipe);

  /// The folder of a build whose inputs are as they are now.
  std::optional<std::filesystem::path> find() const;

  /// Waits for others that have asked, until they let go of the result. It is for runs that are
  /// known to start together, and does nothing where folders cannot be locked.
  std::shared_ptr<void> takeTurn() const;

  /// A folder to build in. Throws Error{System}.
  TemporaryFolder startBuild() const;

  /// Moves a finished build into the cache and gives its folder there. It stays out if an input has
  /// changed since `startBuild`, as nobody knows then which contents the compiler saw.
  std::optional<std::filesystem::path> keep(TemporaryFolder& build,
                                            const std::vector<std::filesystem::path>& inputs) const;

private:
  void removeOldBuilds() const;

  std::filesystem::path folder_;
};

} // namespace heddle::toolchain
