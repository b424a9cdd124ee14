// The little of an operating system that the loader needs. An audit library that used libc would
// load a second copy of it into every process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace heddle::loader {

constexpr size_t pageSize = 4096;

using Message = std::initializer_list<std::string_view>;

/// Writes "heddle: error: " and the parts to stderr as one line.
void sayError(Message parts);
void sayWarning(Message parts);

[[noreturn]] void exitProcess(int status);

/// Returns only if it fails.
void execute(const char* path, char** arguments, char** environment);

/// What follows `prefix`, such as "PATH=", in the first entry that starts with it.
std::string_view environmentValue(char** environment, std::string_view prefix);

/// Sets the protection of the pages that hold [begin, end).
bool protect(uintptr_t begin, uintptr_t end, int protection);

/// A whole file, read-only. It is empty if the file cannot be read.
class MappedFile {
public:
  explicit MappedFile(const char* path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

private:
  std::string_view bytes_;
};

} // namespace heddle::loader
