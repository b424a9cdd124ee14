#include "clients/lines.h"

#include "base/process.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fmt/format.h>
#include <ranges>

namespace heddle::clients {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

constexpr std::string_view inlinedAt = "inlined_at";
constexpr std::string_view noName = "$L__heddle_no_name";

std::string joined(const Lines& lines) { return fmt::format("{}", fmt::join(lines, "\n")); }

/// Where the operands start, if the line has this directive.
std::optional<size_t> operandsOf(const std::string& line, std::string_view directive) {
  const size_t start = line.find_first_not_of(" \t");
  if (start == std::string::npos) return std::nullopt;
  const size_t end = line.find_first_of(" \t", start);
  if (end == std::string::npos || line.compare(start, end - start, directive) != 0)
    return std::nullopt;
  return end;
}

std::optional<ptx::SourceFile> fileIn(const std::string& line) {
  const auto operands = operandsOf(line, ".file");
  if (!operands) return std::nullopt;
  const ptx::Source source(line.substr(*operands), "a .file directive");
  ptx::Lexer lexer(source);
  return ptx::parseSourceFile(lexer);
}

std::vector<ptx::SourceFile> filesIn(const Lines& lines) {
  std::vector<ptx::SourceFile> files;
  for (const std::string& line : lines)
    if (auto file = fileIn(line)) files.push_back(std::move(*file));
  return files;
}

std::vector<ptx::SourceFile> named(std::vector<ptx::SourceFile> files, std::string_view name) {
  std::erase_if(files, [&](const auto& file) { return fs::path(file.path).filename() != name; });
  return files;
}

std::string quote(std::string_view path) {
  std::string text = "\"";
  for (const unsigned char c : path) {
    const bool isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    text += isPlain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return text + '"';
}

void movePlace(std::string& line, size_t at, uint32_t number, const SourceStart& start) {
  uint32_t file = 0, row = 0, column = 0;
  int size = 0;
  if (std::sscanf(&line[at], "%u %u %u%n", &file, &row, &column, &size) != 3) return;
  if (file != number || row == 0) return;
  if (column != 0) column += row == 1 ? start.columns : start.indent;
  line.replace(at, size, fmt::format(" {} {} {}", file, row + start.lines, column));
}

/// From `// a.py:1:2 @[ b.py:3:4 @[ c.py:5:6 ] ]`, as a `.loc` spells them, the outermost first.
Lines callersIn(const std::string& comment, const std::vector<ptx::SourceFile>& files) {
  constexpr std::string_view opening = "@[ ";
  Lines callers;
  for (size_t at = comment.find(opening); at != std::string::npos;) {
    at += opening.size();
    const size_t colon = comment.find(':', at);
    if (colon == std::string::npos) break;
    const auto candidates = named(files, std::string_view(comment).substr(at, colon - at));
    at = comment.find(opening, colon);
    // The comment has no folders. Of files with one name, the kernel's own is listed first.
    if (candidates.empty() || (candidates.size() > 1 && at != std::string::npos)) continue;
    uint32_t row = 0, column = 0;
    if (std::sscanf(&comment[colon], ":%u:%u", &row, &column) >= 1)
      callers.insert(callers.begin(), fmt::format("{} {} {}", candidates[0].number, row, column));
  }
  return callers;
}

} // namespace

std::optional<ptx::SourceFile> fileEndingIn(std::string_view text, std::string_view name) {
  const auto files = named(filesIn(split(text, '\n')), name);
  return files.size() == 1 ? std::optional(files[0]) : std::nullopt;
}

std::string withFileMoved(std::string_view text, uint32_t number, const SourceStart& start) {
  Lines lines = split(text, '\n');
  for (std::string& line : lines) {
    if (const auto file = fileIn(line); file && file->number == number) {
      line = fmt::format("\t.file\t{} {}", number, quote(start.file));
    } else if (const auto operands = operandsOf(line, ".loc")) {
      movePlace(line, *operands, number, start);
      if (const size_t at = line.find(inlinedAt); at != std::string::npos)
        movePlace(line, at + inlinedAt.size(), number, start);
    }
  }
  return joined(lines);
}

std::string withCallersFromComments(std::string_view text) {
  if (text.find(inlinedAt) != std::string_view::npos) return std::string(text);
  Lines lines = split(text, '\n');
  const std::vector<ptx::SourceFile> files = filesIn(lines);
  for (std::string& line : lines) {
    const auto operands = operandsOf(line, ".loc");
    const size_t comment = line.find("//");
    if (!operands || comment == std::string::npos) continue;
    Lines places = callersIn(line.substr(comment), files);
    if (places.empty()) continue;
    places.push_back(line.substr(*operands, comment - *operands));
    // `inlined_at` refers to an earlier `.loc`, so each caller gets one.
    line = "\t.loc " + places[0];
    for (size_t i = 1; i < places.size(); ++i)
      line += fmt::format(" .loc {}, function_name {}, {} {}", places[i], noName, inlinedAt,
                          places[i - 1]);
  }
  lines.push_back(fmt::format(".section .debug_str\n{{\n{}:\n.b8 0\n}}\n", noName));
  return joined(lines);
}

std::string withoutLinesInAssembly(std::string_view text) {
  Lines lines = split(text, '\n');
  bool isInside = false;
  for (std::string& line : lines) {
    if (line.ends_with("// begin inline asm")) isInside = true;
    if (line.ends_with("// end inline asm")) isInside = false;
    if (isInside && operandsOf(line, ".loc")) line.clear();
  }
  return joined(lines);
}

bool isStrippedFrom(std::string_view stripped, std::string_view text) {
  const Lines kept = split(stripped, '\n'), whole = split(text, '\n');
  return std::ranges::all_of(std::views::iota(size_t{0}, kept.size()), [&](size_t i) {
    return kept[i].empty() || (i < whole.size() && whole[i].find(kept[i]) != std::string::npos);
  });
}

} // namespace heddle::clients
