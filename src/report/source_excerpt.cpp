#include "report/source_excerpt.h"

#include "base/files.h"
#include "base/text.h"
#include "report/glyphs.h"

#include <algorithm>

namespace heddle::report {
namespace {

constexpr std::string_view blanks = " \t\r", ellipsis = "...";
constexpr size_t contextBefore = 24, none = std::string_view::npos;

bool isInWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

/// Where the code from `start` ends: at a comment, and if `oneStatement`, at the statement's end.
size_t endOfCode(std::string_view line, size_t start, bool oneStatement) {
  size_t at = start;
  char quote = 0;
  for (int depth = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote) {
      if (c == '\\') ++at;
      if (c == quote) quote = 0;
      continue;
    }
    if (c == '"' || (c == '\'' && (at == 0 || !isInWord(line[at - 1])))) quote = c;
    if (line.substr(at).starts_with("//")) break;
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (oneStatement && (depth < 0 || (depth == 0 && (c == ';' || c == '{' || c == '}')))) break;
  }
  return line.substr(0, at).find_last_not_of(blanks) + 1;
}

/// In bytes.
std::pair<size_t, size_t> spanAt(std::string_view line, uint32_t column) {
  const size_t first = std::min(line.find_first_not_of(blanks), line.size());
  const size_t last = endOfCode(line, first, false), start = size_t{column} - 1;
  const bool startsToken = start < last && blanks.find(line[start]) == none &&
                           (start == 0 || !isInWord(line[start]) || !isInWord(line[start - 1]));
  if (const size_t end = startsToken ? endOfCode(line, start, true) : 0; startsToken && end > start)
    return {start, end};
  return {first, last > first && line[last - 1] == ';' ? last - 1 : last};
}

} // namespace

Excerpt excerptOf(std::string_view line, std::span<const uint32_t> columns, size_t widestLine) {
  line = line.substr(0, line.find_last_not_of(blanks) + 1);
  const std::vector<Glyph> glyphs = glyphsOf(line);
  const auto cellAt = [&](size_t byte) {
    size_t cell = 0;
    for (const Glyph& glyph : glyphs) cell += glyph.byte < byte ? glyph.width : 0;
    return cell;
  };

  const size_t whole = cellAt(line.size());
  const size_t focus = columns.empty() ? 0 : cellAt(spanAt(line, columns[0]).first);
  const size_t wanted = whole > widestLine && focus > 2 * contextBefore ? focus - contextBefore : 0;
  Excerpt excerpt{.text = std::string(wanted > 0 ? ellipsis : "")};
  const size_t margin = excerpt.text.size();
  size_t from = 0, to = 0;
  for (const Glyph& glyph : glyphs) {
    if (to >= from + widestLine) break;
    if (to < wanted)
      from += glyph.width;
    else
      excerpt.text += glyph.shown;
    to += glyph.width;
  }
  if (to < whole) excerpt.text += ellipsis;

  for (const uint32_t column : columns) {
    const auto [start, end] = spanAt(line, column);
    const size_t left = std::clamp(cellAt(start), from, to),
                 right = std::clamp(cellAt(end), left, to);
    excerpt.underlines.push_back({margin + left - from, std::max<size_t>(right - left, 1)});
  }
  return excerpt;
}

const std::string* SourceFiles::find(const SourceLine& line) {
  const auto [file, isNew] = files_.try_emplace(line.file);
  std::vector<std::string>& lines = file->second;
  std::error_code ignored;
  // Reading a pipe or a device might never end.
  if (isNew && std::filesystem::is_regular_file(line.file, ignored))
    lines = linesOf(readFile(line.file).value_or(""));
  if (line.line == 0 || line.line > lines.size()) return nullptr;
  const std::string& text = lines[line.line - 1];
  return text.find_first_not_of(blanks) == none ? nullptr : &text;
}

std::string_view SourceFiles::code(const CodeLine& line) {
  const std::string* found = line.ptx.empty() ? find({line.file, line.line}) : nullptr;
  if (!found) return {};
  const std::string_view text = *found;
  return text.substr(0, text.find_last_not_of(blanks) + 1).substr(text.find_first_not_of(blanks));
}

} // namespace heddle::report
