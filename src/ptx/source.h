// A module's text, and how messages point into it.
#pragma once

#include "base/error.h"

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::ptx {

class Source {
public:
  /// Offsets are 32 bits wide.
  static constexpr size_t maxSize = UINT32_MAX - 1;

  Source(std::string text, std::string name);

  /// Throws Error{Unsupported} if so much PTX is past the limit.
  static void checkSize(size_t bytes, std::string_view name);

  /// A NUL follows the last byte, so a scanner needs no other test for the end.
  const std::string& text() const { return text_; }
  const std::string& name() const { return name_; }

  uint32_t lineAt(uint32_t offset) const;
  std::string place(uint32_t offset) const;
  std::string excerpt(uint32_t offset) const;

  /// Throws `message`, between the place and the excerpt. If the text ends in the word at `offset`,
  /// it asks whether the text is truncated.
  [[noreturn]] void failAt(uint32_t offset, std::string_view message,
                           ErrorKind kind = ErrorKind::InvalidPtx) const;
  [[noreturn]] void failTruncated(uint32_t offset, std::string_view message) const;

private:
  uint32_t lineStart(uint32_t offset) const;

  std::string text_, name_;
  mutable std::once_flag linesFound_;
  mutable std::vector<uint32_t> lineStarts_;
};

} // namespace heddle::ptx
