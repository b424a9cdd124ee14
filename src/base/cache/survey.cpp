#include "base/cache/survey.h"

#include "base/atomic_write.h"
#include "base/bits.h"
#include "base/folder_lock.h"

#include <algorithm>
#include <fcntl.h>
#include <string>
#include <sys/stat.h>
#include <unistd.h>

namespace heddle::cache {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::system_clock;

/// Others may be adding to the folder, or removing it.
std::vector<fs::path> filesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error))
    files.push_back(each->path());
  return files;
}

Clock::time_point timeOf(timespec time) {
  return Clock::from_time_t(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void measure(const fs::path& path, const struct stat& status, Entry& entry) {
  entry.bytes += roomFor(status.st_size);
  if (!S_ISDIR(status.st_mode)) {
    entry.used = std::max({entry.used, timeOf(status.st_atim), timeOf(status.st_mtim)});
    return;
  }
  // A survey reads folders too, so their times of access say nothing.
  const std::vector<fs::path> files = filesIn(path);
  if (files.empty()) entry.used = std::max(entry.used, timeOf(status.st_mtim));
  for (const fs::path& file : files)
    if (struct stat inner = {}; lstat(file.c_str(), &inner) == 0) measure(file, inner, entry);
}

bool isDigest(std::string_view name) {
  return (name.size() == 16 || name.size() == 64) &&
         name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// Entries of the first format have no suffix, and start with Heddle's name.
bool isOfFirstFormat(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_NOATIME | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  std::string start(32, '\0');
  const bool isRead = read(descriptor, start.data(), start.size()) > 0;
  close(descriptor);
  return isRead &&
         (start.starts_with("heddle code 1\n") || start.starts_with("heddle gpu code 1\n"));
}

bool isHeddles(const fs::path& file) {
  const std::string name = file.filename();
  if (name.starts_with(partialFilePrefix)) return isDigest(name.substr(partialFilePrefix.size()));
  if (name.ends_with(entrySuffix)) return isDigest(file.stem().native());
  return isDigest(name) && isOfFirstFormat(file);
}

bool isLink(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored);
}

class Surveyor {
public:
  Surveyor(const fs::path& root, const Part& part)
      : folder_(root / part.folder), part_(part),
        mayHoldOthers_(part.hasCommonName || isLink(folder_)) {}

  std::vector<Entry> run() {
    for (const fs::path& file : filesIn(folder_)) {
      std::error_code ignored;
      if (part_.folder != clients.folder || file.filename() == poclFolder ||
          !fs::is_directory(fs::symlink_status(file, ignored))) {
        add(file);
      } else {
        for (const fs::path& ofClient : filesIn(file)) add(ofClient);
      }
    }
    return std::move(entries_);
  }

private:
  void add(const fs::path& path) {
    struct stat status = {};
    if (lstat(path.c_str(), &status) != 0 || status.st_uid != geteuid()) return;
    if (mayHoldOthers_ && !(S_ISREG(status.st_mode) && isHeddles(path))) return;
    const std::string name = path.filename();
    Entry entry{.path = path,
                .isUnfinished = name.starts_with(partialFilePrefix) ||
                                (S_ISDIR(status.st_mode) && name.starts_with("heddle-"))};
    if (part_.folder == clients.folder)
      entry.guard = folder_;
    else if (S_ISDIR(status.st_mode))
      entry.guard = path;
    measure(path, status, entry);
    entries_.push_back(std::move(entry));
    // These go even if the folder around them is in daily use.
    if (S_ISDIR(status.st_mode))
      for (const fs::path& file : filesIn(path))
        if (file.filename().native().starts_with(partialFilePrefix)) add(file);
  }

  fs::path folder_;
  Part part_;
  bool mayHoldOthers_;
  std::vector<Entry> entries_;
};

} // namespace

uint64_t roomFor(uint64_t bytes) { return alignUp(std::max<uint64_t>(bytes, 1), 4096); }

bool Entry::remove() const {
  const FolderLock lock(guard, FolderLock::Kind::SoleIfFree);
  if (!guard.empty() && !lock) return false;
  std::error_code error;
  fs::remove_all(path, error);
  return !error;
}

std::vector<Entry> survey(const fs::path& root, const Part& part) {
  return Surveyor(root, part).run();
}

} // namespace heddle::cache
