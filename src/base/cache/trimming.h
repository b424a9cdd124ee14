// Keeps the cache within its limit. No total is kept, as it would need a lock and could go wrong.
// The cache is instead surveyed now and then, and trimmed to somewhat less than the limit.
#pragma once

#include <cstdint>
#include <filesystem>

namespace heddle::cache {

struct Removal {
  uint64_t bytes = 0;
  uint64_t sparedBytes = 0; ///< What should have gone too, but is in use or cannot be removed.
};

/// Removes what killed writers left, and then what was used longest ago.
Removal trim(const std::filesystem::path& root, uint64_t limit);
Removal clear(const std::filesystem::path& root);

/// Trims with a chance that grows with `bytes`.
void trimAfterGrowth(const std::filesystem::path& root, uint64_t limit, uint64_t bytes);

/// Trims if nothing has for an hour. Clients add to the cache without telling.
void trimIfDue(const std::filesystem::path& root, uint64_t limit);

} // namespace heddle::cache
