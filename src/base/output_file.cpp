#include "base/output_file.h"

#include "base/atomic_write.h"
#include "base/error.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heddle {
namespace {

namespace fs = std::filesystem;

/// The absolute path that `path` leads to, which need not exist. Empty if it leads through /proc,
/// as /dev/stdout does: there a link stands for an open file, and not for its name.
fs::path behindLinks(fs::path path) {
  constexpr int mostLinks = 40;
  for (int links = 0; links < mostLinks; ++links) {
    std::error_code error;
    path = fs::absolute(path, error);
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (error) return path;
    if (folder.native().starts_with("/proc/")) return {};
    const fs::path target = fs::read_symlink(path, error);
    if (error) return folder / path.filename();
    path = folder / target;
  }
  return path;
}

bool exists(const char* path) { return access(path, F_OK) == 0; }

/// For a file that cannot be replaced. Its room is claimed first, so a full disk leaves it whole.
bool overwrite(const fs::path& file, std::string_view contents) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const auto size = static_cast<off_t>(contents.size());
  const bool hasRoom =
      size == 0 || fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, size) == 0 || errno == EOPNOTSUPP;
  const bool written =
      hasRoom && writeAll(descriptor, contents) && ftruncate(descriptor, size) == 0;
  return close(descriptor) == 0 && written;
}

bool replace(const fs::path& file, std::string_view contents) {
  if (!exists(file.c_str())) return writeAtomically(file, contents, DEFFILEMODE);
  if (rewriteAtomically(file, contents)) return true;
  // The folder may be closed to this user, or the file mounted into a container by itself.
  return (errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY) &&
         overwrite(file, contents);
}

} // namespace

OutputFile::OutputFile(std::string path, std::string_view what)
    : path_(std::move(path)), what_(what) {
  if (path_ == "-") {
    stream_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (stream_ < 0) refuse(std::strerror(errno));
    return;
  }
  struct stat status = {};
  const bool isThere = stat(path_.c_str(), &status) == 0;
  if (!isThere && (errno != ENOENT || path_.empty())) refuse(std::strerror(errno));
  if (S_ISDIR(status.st_mode) || path_.ends_with('/')) refuse("it is a folder, not a plain file");
  if (!isThere || S_ISREG(status.st_mode)) file_ = behindLinks(path_);
  if (file_.empty()) {
    stream_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (stream_ < 0) refuse(std::strerror(errno));
  } else if (access((isThere ? file_ : file_.parent_path()).c_str(), W_OK) != 0) {
    refuse(std::strerror(errno));
  }
}

OutputFile::~OutputFile() {
  if (stream_ >= 0) close(stream_);
}

void OutputFile::refuse(std::string_view reason) const {
  fail(ErrorKind::System, "cannot write {} to '{}': {}", what_, path_, reason);
}

void OutputFile::write(std::string_view contents) const {
  if (!(file_.empty() ? writeAll(stream_, contents) : replace(file_, contents)))
    refuse(std::strerror(errno));
}

bool OutputFile::is(const std::string& other) const {
  std::error_code ignored;
  return !file_.empty() && other != "-" &&
         (file_ == behindLinks(other) || fs::equivalent(file_, other, ignored));
}

} // namespace heddle
