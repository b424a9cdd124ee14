// Small edits to LLVM's IR and to PTX, both of which put one statement on a line.
#pragma once

#include "base/process.h"

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

using Lines = std::vector<std::string>;

inline std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) (text += line) += '\n';
  return text;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Replaces the first, and says whether there was one.
inline bool replace(std::string& text, std::string_view part, std::string_view with) {
  const size_t at = text.find(part);
  if (at != std::string::npos) text.replace(at, part.size(), with);
  return at != std::string::npos;
}

/// The parts between the commas that are in no brackets, up to a bracket that was never opened.
inline Lines itemsOf(std::string_view list) {
  Lines items(1);
  int depth = 0;
  for (const char c : list) {
    if (contains("({[<", {&c, 1})) ++depth;
    if (contains(")}]>", {&c, 1}) && --depth < 0) break;
    if (c == ',' && depth == 0)
      items.emplace_back();
    else
      items.back() += c;
  }
  return items;
}

/// The number after the first `lead`; 0 if there is none.
inline uint32_t numberAfter(std::string_view text, std::string_view lead) {
  uint32_t number = 0;
  if (const size_t at = text.find(lead); at != std::string_view::npos)
    std::from_chars(text.begin() + at + lead.size(), text.end(), number);
  return number;
}

/// Where the next name of a global starts, as in `@name`. Strings are passed over.
inline size_t findGlobal(std::string_view line, size_t from = 0) {
  for (size_t at = from; (at = line.find_first_of("@\"", at)) != std::string_view::npos; ++at) {
    if (line[at] == '@') return at;
    at = line.find('"', at + 1);
    if (at == std::string_view::npos) break;
  }
  return std::string_view::npos;
}

/// The name that starts there, with its `@`. Empty for `npos`.
inline std::string globalAt(std::string_view line, size_t at) {
  if (at >= line.size()) return "";
  const size_t end = line.substr(at).starts_with("@\"") ? line.find('"', at + 2) + 1
                                                        : line.find_first_of(" ,()]}>", at);
  return std::string(line.substr(at, end - at));
}

inline std::string firstGlobal(std::string_view line) { return globalAt(line, findGlobal(line)); }

/// What `__managed__` adds to a variable (include/host_defines.h).
constexpr std::string_view managedMark = ", section \"heddle.managed\"";

} // namespace heddle::toolchain
