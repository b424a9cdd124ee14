#include "toolchain/build_cache.h"

#include "base/process.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <dirent.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr const char* versionFolder = "programs-v1";
constexpr const char* inputList = "inputs";
constexpr const char* startMarker = ".started";

std::string digest(std::string_view text) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(text));
}

std::optional<std::string> digestOfFiles(const std::vector<fs::path>& files) {
  std::string all;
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

} // namespace

BuildCache::BuildCache(const fs::path& root, std::string_view recipe)
    : folder_(fs::absolute(root) / versionFolder / digest(recipe)) {}

std::optional<fs::path> BuildCache::find() const {
  const auto list = readFile(folder_ / inputList);
  if (!list) return std::nullopt;
  const std::vector<std::string> names = split(*list, '\0');
  const auto name = digestOfFiles({names.begin(), names.end() - 1});
  std::error_code ignored;
  if (!name || !fs::is_directory(folder_ / *name, ignored)) return std::nullopt;
  return folder_ / *name;
}

std::shared_ptr<void> BuildCache::takeTurn() const {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  DIR* folder = opendir(folder_.c_str());
  if (folder == nullptr) return nullptr;
  flock(dirfd(folder), LOCK_EX);
  return {folder, closedir};
}

TemporaryFolder BuildCache::startBuild() const {
  removeOldBuilds();
  TemporaryFolder build(folder_);
  replaceFile(build.path() / startMarker, "");
  return build;
}

std::optional<fs::path> BuildCache::keep(TemporaryFolder& build,
                                         const std::vector<fs::path>& inputs) const {
  const auto name = digestOfFiles(inputs);
  const auto started = changeTime(build.path() / startMarker);
  const auto changed = [&](const fs::path& input) { return changeTime(input) > started; };
  if (!name || std::ranges::any_of(inputs, changed)) return std::nullopt;

  // If the folder exists already, another run has built the same program.
  fs::path kept = folder_ / *name;
  std::error_code error;
  fs::rename(build.path(), kept, error);
  if (error && !fs::is_directory(kept)) return std::nullopt;
  if (!error) build.release();

  std::string list;
  for (const fs::path& input : inputs) list += input.native() + '\0';
  replaceFile(folder_ / inputList, list);
  return kept;
}

// Each edit of a source would otherwise leave a program behind for good. Recent builds stay, since
// other runs may be making or starting them.
void BuildCache::removeOldBuilds() const {
  const auto limit = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.is_directory(ignored) && entry.last_write_time(ignored) < limit) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

} // namespace heddle::toolchain
