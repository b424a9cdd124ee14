#include "base/cache/trimming.h"

#include "base/cache/limit.h"
#include "base/cache/survey.h"

#include <algorithm>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>

namespace heddle::cache {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::system_clock;

constexpr std::chrono::hours interval(1), longestWrite(1);

// A trim leaves an eighth of the limit free, and follows on average each 64th that is added. So
// that room runs out before one trim in 3,000.
constexpr uint64_t freeShare = 8, shareBetweenTrims = 64;

std::vector<Entry> allEntries(const fs::path& root) {
  std::vector<Entry> all;
  for (const Part& part : parts) std::ranges::move(survey(root, part), std::back_inserter(all));
  return all;
}

void remove(const Entry& entry, Removal& removal) {
  (entry.remove() ? removal.bytes : removal.sparedBytes) += entry.bytes;
}

bool markTrimmed(const fs::path& root) {
  const fs::path mark = root / trimMark;
  return utimensat(AT_FDCWD, mark.c_str(), nullptr, AT_SYMLINK_NOFOLLOW) == 0 ||
         mkdir(mark.c_str(), S_IRWXU) == 0;
}

} // namespace

Removal trim(const fs::path& root, uint64_t limit) {
  std::vector<Entry> entries = allEntries(root);
  std::ranges::sort(entries, std::greater(), &Entry::used);
  const Clock::time_point abandoned = Clock::now() - longestWrite;
  // What is spared does not count, or newer entries would go in its stead.
  Removal removal;
  uint64_t newer = 0;
  for (const Entry& entry : entries) {
    if (!entry.isUnfinished) newer += entry.bytes;
    if (entry.isUnfinished ? entry.used < abandoned : newer > limit - limit / freeShare)
      remove(entry, removal);
  }
  return removal;
}

Removal clear(const fs::path& root) {
  Removal removal;
  for (const Entry& entry : allEntries(root)) remove(entry, removal);
  return removal;
}

void trimAfterGrowth(const fs::path& root, uint64_t limit, uint64_t bytes) {
  if (limit == noLimit) return;
  std::random_device random;
  if (std::uniform_int_distribution<uint64_t>(0, limit / shareBetweenTrims)(random) <=
      roomFor(bytes))
    trim(root, limit);
}

void trimIfDue(const fs::path& root, uint64_t limit) {
  struct stat mark = {};
  lstat((root / trimMark).c_str(), &mark);
  // A mark in the future is from a clock that has since been set back.
  if (std::chrono::abs(Clock::now() - Clock::from_time_t(mark.st_mtime)) > interval &&
      markTrimmed(root))
    trim(root, limit);
}

} // namespace heddle::cache
