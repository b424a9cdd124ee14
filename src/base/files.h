// Whole files and temporary folders.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

/// Empty if the file cannot be read; errno then says why.
std::optional<std::string> readFile(const std::filesystem::path& path);

/// Reads a file that the user named, which may be a pipe. Messages call it `what`, as in "the
/// baseline". Throws Error{InvalidInput}, also if it has more than `mostBytes`.
std::string readInput(const std::filesystem::path& path, std::string_view what, size_t mostBytes);

/// Readers see the old contents or the new, never a part. Throws Error{System}.
void replaceFile(const std::filesystem::path& path, std::string_view contents);

/// $TMPDIR, else /tmp.
std::filesystem::path systemTemporaryFolder();

/// A new folder that only this user can enter. It is removed, with all in it, by the destructor.
class TemporaryFolder {
public:
  /// Makes `parent` too. Throws Error{System}.
  explicit TemporaryFolder(const std::filesystem::path& parent = systemTemporaryFolder());
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(other.release()) {}
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }
  /// Leaves the folder to the caller.
  std::filesystem::path release();

private:
  std::filesystem::path path_;
};

} // namespace heddle
