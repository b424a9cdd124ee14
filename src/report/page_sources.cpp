#include "report/page_sources.h"

#include "base/files.h"
#include "base/text.h"
#include "report/glyphs.h"

#include <algorithm>

namespace heddle::report {
namespace {

constexpr uint64_t largestFile = 16 << 20, mostBytes = 2 << 20;
constexpr size_t widestLine = 400;
/// page/source.js shows what it is given of the gaps between profiled lines.
constexpr uint64_t linesBefore = 5, linesAfter = 3, longestGap = 6;

std::string nameWithin(const std::filesystem::path& folder, const std::filesystem::path& path) {
  const std::filesystem::path whole = path.lexically_normal();
  const std::filesystem::path inside = whole.lexically_relative(folder);
  return visible((inside.empty() || *inside.begin() == ".." ? whole : inside).native());
}

/// Empty if there is a problem.
std::vector<std::string> readLines(const std::filesystem::path& path, std::string& problem) {
  std::error_code error; // Also for a pipe or a device, which might never end.
  const uint64_t size = std::filesystem::file_size(path, error);
  const auto text = error || size > largestFile ? std::nullopt : readFile(path);
  if (!text) {
    problem = !error && size > largestFile ? "too large to quote" : "could not be read";
    return {};
  }
  return linesOf(*text);
}

std::set<uint32_t> neighboursOf(const std::set<uint32_t>& lines) {
  std::set<uint32_t> near;
  uint64_t next = 0;
  for (const uint64_t line : lines) {
    if (next == 0 || next + longestGap + linesBefore < line)
      next = std::max(line, linesBefore + 1) - linesBefore;
    for (; next <= line + linesAfter; ++next) near.insert(next);
  }
  return near;
}

} // namespace

size_t PageSources::indexOf(const std::string& file) {
  const auto [known, isNew] = indices_.try_emplace(file, wanted_.size());
  if (isNew) wanted_.push_back({file.empty() ? "" : folder_ / file});
  return known->second;
}

std::vector<QuotedFile> PageSources::read() const {
  std::vector<QuotedFile> files(wanted_.size());
  std::vector<std::vector<std::string>> texts(files.size());
  for (size_t index = 0; index < files.size(); ++index) {
    const auto& [path, lines] = wanted_[index];
    if (path.empty()) continue;
    QuotedFile& file = files[index];
    file.name = nameWithin(folder_, path);
    if (lines.empty()) continue;
    texts[index] = readLines(path, file.problem);
    if (file.problem.empty() && *lines.rbegin() > texts[index].size())
      file.problem = "has changed since it was compiled";
  }

  uint64_t bytes = 0;
  const auto take = [&](size_t index, const std::set<uint32_t>& numbers) {
    for (const uint32_t number : numbers) {
      QuotedFile& file = files[index];
      if (number == 0 || number > texts[index].size() || file.lines.contains(number)) continue;
      if (bytes > mostBytes) {
        file.problem = "quoted in part, to keep the page small";
        return;
      }
      const std::string& text = texts[index][number - 1];
      // Cut before it is taken apart too: a generated line can be a whole file.
      const size_t length = std::min(text.find_last_not_of(" \t\r") + 1, 8 * widestLine);
      bytes += (file.lines[number] = visible(text.substr(0, length), widestLine)).size();
    }
  };
  for (size_t index = 0; index < files.size(); ++index) take(index, wanted_[index].lines);
  for (size_t index = 0; index < files.size(); ++index)
    take(index, neighboursOf(wanted_[index].lines));
  return files;
}

} // namespace heddle::report
