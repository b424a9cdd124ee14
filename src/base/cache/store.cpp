#include "base/cache/store.h"

#include "base/atomic_write.h"
#include "base/cache/limit.h"
#include "base/cache/trimming.h"
#include "base/error.h"
#include "base/process.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heddle::cache {
namespace {

namespace fs = std::filesystem;

/// An entry is this line, the key and the contents. With the whole key there, no clash of names can
/// give the wrong code.
std::string firstLine(std::string_view key, std::string_view contents) {
  return fmt::format("heddle cache 1 {} {}\n", key.size(), digest(contents));
}

/// Makes it if need be, and closes it to others if `isOnlyOurs`.
void requireOwnFolder(const fs::path& folder, bool isOnlyOurs) {
  struct stat status = {};
  if (stat(folder.c_str(), &status) != 0) {
    std::error_code error;
    // The root may be missing too, and the folders above it, which are not Heddle's.
    fs::create_directories(folder.parent_path().parent_path(), error);
    mkdir(folder.parent_path().c_str(), S_IRWXU);
    if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
        stat(folder.c_str(), &status) != 0)
      fail(ErrorKind::System, "cannot make {}: {}", folder.native(),
           error ? error.message() : std::strerror(errno));
  }
  if (isOnlyOurs && status.st_uid == geteuid() && S_ISDIR(status.st_mode) &&
      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0 && chmod(folder.c_str(), S_IRWXU) == 0)
    stat(folder.c_str(), &status);
  if (status.st_uid == geteuid() && S_ISDIR(status.st_mode) &&
      !(isOnlyOurs && (status.st_mode & (S_IWGRP | S_IWOTH)) != 0))
    return;
  errno = EPERM;
  fail(ErrorKind::System, "{} is not a folder of this user's alone", folder.native());
}

} // namespace

std::string digest(std::string_view text) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(text));
}

std::optional<std::string> readOwnFile(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  struct stat status = {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    close(descriptor);
    return std::nullopt;
  }
  // By itself a file system notes a read once a day, if at all.
  const std::array<timespec, 2> accessedNow = {{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  futimens(descriptor, accessedNow.data());
  return drain(descriptor);
}

Store::Store(const std::optional<fs::path>& root, const Part& part, std::string_view subfolder)
    : part_(part), limit_(chosenLimit()) {
  std::error_code ignored;
  if (root) root_ = fs::absolute(*root, ignored);
  folder_ = root_ / part.folder;
  if (!subfolder.empty()) folder_ /= subfolder;
}

fs::path Store::entryFor(std::string_view key) const {
  return folder_ / digest(key).append(entrySuffix);
}

std::optional<std::string> Store::find(std::string_view key) const {
  const std::optional<std::string> entry =
      root_.empty() ? std::nullopt : readOwnFile(entryFor(key));
  if (!entry) return std::nullopt;
  const std::string_view all = *entry, line = all.substr(0, all.find('\n') + 1);
  if (!all.substr(line.size()).starts_with(key)) return std::nullopt;
  const std::string_view contents = all.substr(line.size() + key.size());
  if (line != firstLine(key, contents)) return std::nullopt;
  return std::string(contents);
}

bool Store::keep(std::string_view key, std::string_view contents) const {
  try {
    folder();
  } catch (const Error&) {
    return false;
  }
  const std::string entry = firstLine(key, contents).append(key).append(contents);
  if (!writeAtomically(entryFor(key), entry, S_IRUSR | S_IWUSR)) return false;
  noteGrowth(entry.size());
  return true;
}

fs::path Store::folder() const {
  if (root_.empty()) fail(ErrorKind::System, "HOME is not set");
  const fs::path ofPart = root_ / part_.folder;
  requireOwnFolder(ofPart, !part_.hasCommonName);
  if (folder_ != ofPart) requireOwnFolder(folder_, true);
  return folder_;
}

void Store::noteGrowth(uint64_t bytes) const { trimAfterGrowth(root_, limit_, bytes); }

} // namespace heddle::cache
