#include "base/folder_lock.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace heddle {

FolderLock::FolderLock(const std::filesystem::path& folder, Kind kind)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) return;
  constexpr int clearOfProgram = 100; // Programs and scripts expect the low numbers to be theirs.
  if (const int moved = fcntl(descriptor_, F_DUPFD_CLOEXEC, clearOfProgram); moved >= 0)
    close(std::exchange(descriptor_, moved));

  const int operation =
      kind == Kind::Shared ? LOCK_SH : LOCK_EX | (kind == Kind::SoleIfFree ? LOCK_NB : 0);
  int result = flock(descriptor_, operation);
  while (result != 0 && errno == EINTR) result = flock(descriptor_, operation);
  if (result != 0 && errno == EWOULDBLOCK) close(std::exchange(descriptor_, -1));
}

FolderLock::~FolderLock() {
  if (descriptor_ < 0) return;
  flock(descriptor_, LOCK_UN); // A child that another thread has forked would hold it on.
  close(descriptor_);
}

void FolderLock::keepForPrograms() {
  if (descriptor_ >= 0) fcntl(descriptor_, F_SETFD, 0);
  keepForProcess();
}

} // namespace heddle
