// Lists what is Heddle's in a cache's folder, and removes it.
#pragma once

#include "base/cache/layout.h"

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace heddle::cache {

inline constexpr std::array parts = {programs, code, registers, gpuCode, clients};

/// What a file of that size takes on a usual disk.
uint64_t roomFor(uint64_t bytes);

/// A file, or a folder whose files stay or go together.
struct Entry {
  std::filesystem::path path;
  /// A folder that is locked while a program needs the entry. Empty if none ever does.
  std::filesystem::path guard;
  uint64_t bytes = 0;
  std::chrono::system_clock::time_point used;
  bool isUnfinished = false; ///< It is being written, or its writer was killed.

  /// False if a running program needs it, or it cannot be removed.
  bool remove() const;
};

/// It follows no link within the part, and passes over other users' files.
std::vector<Entry> survey(const std::filesystem::path& root, const Part& part);

} // namespace heddle::cache
