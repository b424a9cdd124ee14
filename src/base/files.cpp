#include "base/files.h"

#include "base/atomic_write.h"
#include "base/error.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/stat.h>
#include <utility>

namespace heddle {

namespace fs = std::filesystem;

std::optional<std::string> readFile(const fs::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (!file) return std::nullopt;
  std::string contents;
  char block[16384];
  while (const size_t size = std::fread(block, 1, sizeof block, file)) contents.append(block, size);
  const int error = std::ferror(file) ? errno : 0;
  std::fclose(file);
  errno = error;
  return error ? std::nullopt : std::optional(std::move(contents));
}

void replaceFile(const fs::path& path, std::string_view contents) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  if (!writeAtomically(path, contents, DEFFILEMODE))
    fail(ErrorKind::System, "cannot write {}: {}", path.native(), std::strerror(errno));
}

fs::path systemTemporaryFolder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen && *chosen ? chosen : "/tmp";
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  std::string name = fs::absolute(parent) / "heddle-XXXXXX";
  if (!mkdtemp(name.data())) {
    fail(ErrorKind::System, "cannot make a folder in {}: {}", parent.native(),
         error ? error.message() : std::strerror(errno));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::release() { return std::exchange(path_, {}); }

} // namespace heddle
