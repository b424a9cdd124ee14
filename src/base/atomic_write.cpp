#include "base/atomic_write.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <random>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// Where the file system allows, it has no name until it is whole, so a kill leaves nothing.
class PartialFile {
public:
  PartialFile(const fs::path& target, mode_t mode) : target_(target) {
    const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
    std::random_device random;
    name_ = folder / fmt::format("{}{:08x}{:08x}", partialFilePrefix, random(), random());
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor_ >= 0) return;
    descriptor_ = open(name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    isNamed_ = descriptor_ >= 0;
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() {
    const int error = errno;
    if (descriptor_ >= 0) close(descriptor_);
    if (isNamed_) unlink(name_.c_str());
    errno = error;
  }

  int descriptor() const { return descriptor_; }

  bool write(std::string_view contents) const {
    if (descriptor_ < 0) return false;
    // Past `ulimit -f`, the system would kill the program.
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || contents.size() <= limit.rlim_cur)
      return writeAll(descriptor_, contents);
    errno = EFBIG;
    return false;
  }

  bool takePlace() {
    if (!isNamed_ && linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor_).c_str(),
                            AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      return false;
    const bool isClosed = close(descriptor_) == 0;
    descriptor_ = -1;
    isNamed_ = !isClosed || std::rename(name_.c_str(), target_.c_str()) != 0;
    return !isNamed_;
  }

private:
  fs::path target_, name_;
  int descriptor_ = -1;
  bool isNamed_ = false;
};

} // namespace

bool writeAll(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    contents.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool writeAtomically(const fs::path& path, std::string_view contents, mode_t mode) {
  PartialFile file(path, mode);
  return file.write(contents) && file.takePlace();
}

bool rewriteAtomically(const fs::path& path, std::string_view contents) {
  struct stat former = {};
  if (stat(path.c_str(), &former) != 0) return false;
  PartialFile file(path, S_IRUSR | S_IWUSR);
  if (!file.write(contents) || (fsync(file.descriptor()) != 0 && errno != EINVAL)) return false;
  // Only root can give a file away, but others can keep its group.
  [[maybe_unused]] const bool isOwnedAlike =
      fchown(file.descriptor(), former.st_uid, former.st_gid) == 0 ||
      fchown(file.descriptor(), geteuid(), former.st_gid) == 0;
  fchmod(file.descriptor(), former.st_mode & ACCESSPERMS);
  return file.takePlace();
}

} // namespace heddle
