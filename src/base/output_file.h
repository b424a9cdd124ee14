// A place that the user has named for a report or another result.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace heddle {

/// A file stays as it is until all of its successor is written; a symbolic link is followed. "-"
/// is stdout, and that, a pipe, a device or /dev/fd/N is opened at once and written in place.
class OutputFile {
public:
  /// Checks the path now, so that a bad one costs no work. `what`, as in "the report", is for
  /// messages. Throws Error{System}, as `write` does.
  explicit OutputFile(std::string path, std::string_view what = "the output");
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view contents) const;

  /// Whether writing would replace the file that `other` names.
  bool is(const std::string& other) const;

private:
  [[noreturn]] void refuse(std::string_view reason) const;

  std::string path_, what_;
  std::filesystem::path file_; ///< Behind any links. Empty for a stream.
  int stream_ = -1;
};

} // namespace heddle
