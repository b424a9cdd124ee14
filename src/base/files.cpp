#include "base/files.h"

#include "base/atomic_write.h"
#include "base/error.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <sys/stat.h>
#include <utility>

namespace heddle {

namespace fs = std::filesystem;

namespace {

/// Stops soon after `mostBytes`.
std::optional<std::string> readAbout(const fs::path& path, size_t mostBytes) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) return std::nullopt;
  std::string contents;
  char block[16384];
  for (size_t size = sizeof block; size == sizeof block && contents.size() <= mostBytes;) {
    size = std::fread(block, 1, sizeof block, file.get());
    contents.append(block, size);
  }
  const int error = std::ferror(file.get()) ? errno : 0;
  file.reset();
  errno = error;
  return error ? std::nullopt : std::optional(std::move(contents));
}

} // namespace

std::optional<std::string> readFile(const fs::path& path) { return readAbout(path, SIZE_MAX); }

std::string readInput(const fs::path& path, std::string_view what, size_t mostBytes) {
  std::string why = fmt::format("it is over the limit of {} MiB", mostBytes >> 20);
  std::error_code hasNoSize;
  try {
    if (fs::file_size(path, hasNoSize) <= mostBytes || hasNoSize) {
      std::optional<std::string> contents = readAbout(path, mostBytes);
      if (contents && contents->size() <= mostBytes) return std::move(*contents);
      if (!contents) why = std::strerror(errno);
    }
  } catch (const std::bad_alloc&) {
    why = "it does not fit in memory";
  }
  fail(ErrorKind::InvalidInput, "cannot read {} '{}': {}", what, path.native(), why);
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
