#include "base/text.h"

#include <algorithm>

namespace heddle {

void refuseWideText(std::string_view text, std::string_view name, ErrorKind kind) {
  using namespace std::string_view_literals;
  const bool is32 = text.starts_with("\xFF\xFE\0\0"sv) || text.starts_with("\0\0\xFE\xFF"sv);
  if (is32 || text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail(kind, "{} is saved as UTF-{}; save it as UTF-8", name, is32 ? 32 : 16);
}

std::vector<std::string> linesOf(std::string_view text) {
  if (text.starts_with(byteOrderMark)) text.remove_prefix(byteOrderMark.size());
  std::vector<std::string> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return lines;
}

std::string withPlainSpaces(std::string_view text) {
  constexpr std::string_view noBreak = "\xC2\xA0";
  std::string plain;
  for (size_t at = 0; (at = text.find(noBreak)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)) += ' ';
    text.remove_prefix(at + noBreak.size());
  }
  return plain.append(text);
}

} // namespace heddle
