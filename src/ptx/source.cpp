// Turns offsets into lines, columns and excerpts.
#include "ptx/source.h"

#include "base/input_limits.h"
#include "base/text.h"

#include <algorithm>
#include <utility>

namespace heddle::ptx {

Source::Source(std::string text, std::string name)
    : text_(std::move(text)), name_(std::move(name)) {
  // Clients often count a terminator, or padding, in the size that they pass.
  text_.erase(text_.find_last_not_of('\0') + 1);
  if (text_.starts_with(byteOrderMark)) text_.erase(0, byteOrderMark.size());
  // Where lines end in CR alone, the first comment would hide all that follows it.
  if (text_.find('\n') == std::string::npos) std::ranges::replace(text_, '\r', '\n');
  checkSize(text_.size(), name_);
}

void Source::checkSize(size_t bytes, std::string_view name) {
  static_assert(limit::ptxBytes <= maxSize);
  if (bytes > limit::ptxBytes)
    fail(ErrorKind::Unsupported, "{}: the PTX is over the limit of {} MiB; split it into modules",
         name, limit::ptxBytes >> 20);
}

uint32_t Source::lineAt(uint32_t offset) const {
  std::call_once(linesFound_, [this] {
    lineStarts_.push_back(0);
    for (size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
      lineStarts_.push_back(static_cast<uint32_t>(at + 1));
  });
  return static_cast<uint32_t>(std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
}

uint32_t Source::lineStart(uint32_t offset) const {
  const uint32_t line = lineAt(offset);
  return lineStarts_[line - 1];
}

std::string Source::place(uint32_t offset) const {
  return fmt::format("{}:{}:{}", name_, lineAt(offset), offset - lineStart(offset) + 1);
}

std::string Source::excerpt(uint32_t offset) const {
  // An initialiser can put a megabyte on one line.
  constexpr size_t reach = 60;
  const size_t at = std::min<size_t>(offset, text_.size());
  const size_t start = lineStart(offset);
  const size_t stop = std::min(text_.find_first_of("\r\n", at), text_.size());
  const size_t begin = at - std::min(at - start, reach);
  const size_t end = std::min(stop, at + reach);

  std::string line = begin > start ? "..." : "";
  const size_t caret = line.size() + at - begin;
  // One column for each byte keeps the caret in place.
  for (const char c : std::string_view(text_).substr(begin, end - begin)) {
    if (c >= ' ' && c <= '~')
      line += c;
    else
      line += c == '\t' ? ' ' : '?';
  }
  if (end < stop) line += "...";
  return fmt::format("  {}\n  {}^", line, std::string(caret, ' '));
}

void Source::failAt(uint32_t offset, std::string_view message, ErrorKind kind) const {
  if (kind == ErrorKind::InvalidPtx &&
      text_.find_first_of(" \t\r\n;}", offset) == std::string::npos)
    failTruncated(offset, message);
  fail(kind, "{}: {}\n{}", place(offset), message, excerpt(offset));
}

void Source::failTruncated(uint32_t offset, std::string_view message) const {
  fail(ErrorKind::InvalidPtx, "{}: {}; is the PTX truncated?\n{}", place(offset), message,
       excerpt(offset));
}

} // namespace heddle::ptx
