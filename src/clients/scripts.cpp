#include "clients/scripts.h"

#include "base/files.h"
#include "base/process.h"
#include "base/python_stack.h"

#include <algorithm>
#include <span>

namespace heddle::clients {
namespace {

using Lines = std::vector<std::string>;

std::vector<std::string> scripts() {
  constexpr size_t mostFrames = 16;
  std::vector<std::string> files;
  const auto add = [&](const std::string& file) {
    if (file.ends_with(".py") && std::ranges::count(files, file) == 0) files.push_back(file);
  };
  for (const PythonFrame& frame : pythonStack(mostFrames)) add(frame.file);
  for (const std::string& word : split(readFile("/proc/self/cmdline").value_or(""), '\0'))
    add(word);
  return files;
}

// A Python string may spell one backslash as two.
Lines linesToMatch(std::string text) {
  std::erase(text, '\\');
  return split(text, '\n');
}

/// A line of the script may have more: the quotes, an indent that the program takes off, a CR.
std::optional<SourceStart> matchAt(std::span<const std::string> script, const Lines& source) {
  SourceStart start;
  for (size_t i = 0; i < source.size(); ++i) {
    const size_t column = script[i].find(source[i]);
    if (column == std::string::npos) return std::nullopt;
    if (!source[i].empty()) (i == 0 ? start.columns : start.indent) = static_cast<uint32_t>(column);
  }
  return start;
}

std::optional<SourceStart> findIn(const std::string& file, const Lines& source) {
  const Lines script = linesToMatch(readFile(file).value_or(""));
  std::optional<SourceStart> found;
  for (size_t first = 0; first + source.size() <= script.size(); ++first) {
    const auto start = matchAt(std::span(script).subspan(first), source);
    if (!start) continue;
    if (found) return std::nullopt;
    found = {std::filesystem::absolute(file), static_cast<uint32_t>(first), start->columns,
             start->indent};
  }
  return found;
}

} // namespace

std::optional<SourceStart> findInScripts(std::string_view source) {
  const Lines lines = linesToMatch(std::string(source));
  for (const std::string& file : scripts())
    if (auto start = findIn(file, lines)) return start;
  return std::nullopt;
}

} // namespace heddle::clients

unsigned heddleFindInScriptV1(const char* file, const char* source) {
  using namespace heddle::clients;
  try {
    const auto start = findIn(file, linesToMatch(source));
    return start ? start->lines + 1 : 0;
  } catch (const std::exception&) { // The hook then keeps a copy of the source.
    return 0;
  }
}
