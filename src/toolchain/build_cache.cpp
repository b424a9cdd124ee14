#include "toolchain/build_cache.h"

#include "base/atomic_write.h"
#include "base/error.h"
#include "base/process.h"
#include "toolchain/header_search.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sys/stat.h>
#include <sys/statvfs.h>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;
using cache::digest;

constexpr const char* startMarker = ".started";

std::optional<std::string> digestOfFiles(const std::vector<fs::path>& files,
                                         const std::vector<fs::path>& namesakes) {
  std::string all;
  for (const fs::path& file : namesakes) all += file.native() + '\0';
  for (const fs::path& file : files) {
    const auto contents = readFile(file);
    if (!contents) return std::nullopt;
    all += file.native() + '\0' + digest(*contents);
  }
  return digest(all);
}

// Unlike the time of modification, no tool can set this one back.
std::pair<time_t, long> changeTime(const fs::path& file) {
  struct stat status = {};
  stat(file.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

bool forbidsPrograms(const fs::path& folder) {
  struct statvfs mount = {};
  return statvfs(folder.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0;
}

/// Whether that copy is whole. If so it is never removed while it may run.
bool holdIfWhole(const fs::path& program) {
  FolderLock lock(program.parent_path(), FolderLock::Kind::Shared);
  const auto contents = cache::readOwnFile(program);
  if (!contents || digest(*contents) != program.parent_path().filename() ||
      !isExecutableFile(program))
    return false;
  lock.keepForPrograms();
  return true;
}

} // namespace

BuildCache::BuildCache(const fs::path& root, std::string_view recipe,
                       std::vector<fs::path> searched)
    : store_(root, cache::programs), folder_(store_.folder()), recipe_(recipe),
      searched_(std::move(searched)) {
  if (forbidsPrograms(folder_))
    fail(ErrorKind::System, "{} is on a file system that runs no programs", folder_.native());
}

std::optional<fs::path> BuildCache::find(const fs::path& name) const {
  const auto list = store_.find("inputs " + recipe_);
  if (!list) return std::nullopt;
  const std::vector<std::string> names = split(*list, '\0');
  const std::vector<fs::path> files(names.begin(), names.end() - 1);
  const auto inputs = digestOfFiles(files, namesakesOf(files, searched_));
  const auto build = inputs ? store_.find(*inputs + recipe_) : std::nullopt;
  if (!build || !holdIfWhole(folder_ / *build / name)) return std::nullopt;
  return folder_ / *build / name;
}

FolderLock BuildCache::takeTurn() const {
  const fs::path turns = folder_ / digest(recipe_);
  mkdir(turns.c_str(), S_IRWXU);
  return {turns, FolderLock::Kind::Sole};
}

TemporaryFolder BuildCache::startBuild() const {
  const bool isInside = forbidsPrograms(systemTemporaryFolder());
  TemporaryFolder build(isInside ? folder_ : systemTemporaryFolder());
  if (isInside) FolderLock(build.path(), FolderLock::Kind::Shared).keepForProcess();
  replaceFile(build.path() / startMarker, "");
  return build;
}

std::optional<fs::path> BuildCache::keep(const fs::path& program,
                                         const std::vector<fs::path>& inputs) const {
  const std::vector<fs::path> namesakes = namesakesOf(inputs, searched_);
  const auto state = digestOfFiles(inputs, namesakes);
  const auto contents = readFile(program);
  const auto started = changeTime(program.parent_path() / startMarker);
  const auto changed = [&](const fs::path& input) { return changeTime(input) > started; };
  if (!state || !contents || std::ranges::any_of(inputs, changed) ||
      std::ranges::any_of(namesakes, changed))
    return std::nullopt;

  const std::string build = digest(*contents);
  fs::path kept = folder_ / build / program.filename();
  mkdir(kept.parent_path().c_str(), S_IRWXU);
  const FolderLock lock(kept.parent_path(), FolderLock::Kind::Shared);
  std::string list;
  for (const fs::path& input : inputs) list += input.native() + '\0';
  // A copy that is there already may be running, and a checker would take a new one for a change.
  if (!(holdIfWhole(kept) || (writeAtomically(kept, *contents, S_IRWXU) && holdIfWhole(kept))) ||
      !store_.keep(*state + recipe_, build) || !store_.keep("inputs " + recipe_, list))
    fail(ErrorKind::System, "cannot write in {}: {}", folder_.native(), std::strerror(errno));
  store_.noteGrowth(contents->size());
  return kept;
}

} // namespace heddle::toolchain
