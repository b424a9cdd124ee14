// Results that are slow to make, kept between runs. Most are code that will be run, so an entry is
// believed only if it is whole and nobody but this user could have written it.
#pragma once

#include "base/cache/layout.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::cache {

/// Sixteen hexadecimal digits. It tells of damage, and is no defence against forgery.
std::string digest(std::string_view text);

/// Empty unless it is a plain file that only this user can change. Reading counts as a use.
std::optional<std::string> readOwnFile(const std::filesystem::path& path);

/// One part of the cache. Any number of threads and processes may use it at once.
class Store {
public:
  /// With no root, nothing is kept. Throws Error{InvalidInput} for a bad limit.
  Store(const std::optional<std::filesystem::path>& root, const Part& part,
        std::string_view subfolder = {});

  /// `key` is all that the contents depend on.
  std::optional<std::string> find(std::string_view key) const;
  /// False if it could not be written, which only costs the next run time. errno says why.
  bool keep(std::string_view key, std::string_view contents) const;

  // The rest is for what must lie in files of its own.

  /// Makes the folder if need be. Throws Error{System} unless it is this user's.
  std::filesystem::path folder() const;
  /// Call it after adding to that folder. It may trim the cache.
  void noteGrowth(uint64_t bytes) const;

private:
  std::filesystem::path entryFor(std::string_view key) const;

  std::filesystem::path root_, folder_;
  Part part_;
  uint64_t limit_;
};

} // namespace heddle::cache
