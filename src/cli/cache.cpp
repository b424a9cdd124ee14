// `heddle cache`.
#include "base/cache/limit.h"
#include "base/cache/survey.h"
#include "base/cache/trimming.h"
#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "report/units.h"

#include <cerrno>
#include <cstring>
#include <unistd.h>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using report::formatBytes;

void show(const fs::path& root, uint64_t limit) {
  fmt::print("folder  {}\nlimit   {}\n\n", printable(root.native()),
             limit == cache::noLimit ? "none" : formatBytes(limit));
  const auto row = [](std::string_view size, std::string_view entries, std::string_view title) {
    fmt::print("{:>11}  {:>7}  {}\n", size, entries, title);
  };
  row("size", "entries", "contents");
  uint64_t allBytes = 0, allEntries = 0;
  for (const cache::Part& part : cache::parts) {
    const std::vector<cache::Entry> entries = survey(root, part);
    uint64_t bytes = 0;
    for (const cache::Entry& entry : entries) bytes += entry.bytes;
    row(formatBytes(bytes), report::formatCount(entries.size()), part.title);
    allBytes += bytes;
    allEntries += entries.size();
  }
  row(formatBytes(allBytes), report::formatCount(allEntries), "in all");
  if (allBytes > limit)
    fmt::print("\nThat is over the limit until the next trim; `heddle cache trim` does one now.\n");
}

void tell(const cache::Removal& removal, const fs::path& root) {
  fmt::print("removed {} from {}\n", formatBytes(removal.bytes), printable(root.native()));
  if (removal.sparedBytes > 0)
    fmt::print("kept {} that running programs may need\n", formatBytes(removal.sparedBytes));
}

/// What is in a closed folder would pass for nothing, or for being in use.
void requireAccess(const fs::path& root, int mode) {
  for (const cache::Part& part : cache::parts)
    if (const fs::path folder = root / part.folder;
        access(folder.c_str(), mode) != 0 && errno != ENOENT && !fs::is_regular_file(folder))
      fail(ErrorKind::System, "cannot {} the cache in {}: {}", mode == R_OK ? "read" : "change",
           folder.native(), std::strerror(errno));
}

} // namespace

int execute(const CacheOptions& options) {
  const std::string& action = options.action;
  if (action != "show" && action != "trim" && action != "clear")
    fail(ErrorKind::InvalidInput, "`heddle cache` takes show, trim or clear, not '{}'", action);
  const std::optional<fs::path> root = cacheFolder();
  if (!root)
    fail(ErrorKind::System, "there is no cache, since neither HOME nor {} is set",
         variable::cacheFolder);
  requireAccess(*root, action == "show" ? R_OK : R_OK | W_OK);
  if (action == "show")
    show(*root, cache::chosenLimit());
  else
    tell(action == "trim" ? cache::trim(*root, cache::chosenLimit()) : cache::clear(*root), *root);
  return 0;
}

} // namespace heddle::cli
