#include "report/suppressions.h"

#include "base/error.h"
#include "base/patterns.h"
#include "base/spelling.h"
#include "base/text.h"
#include "report/finding_kinds.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace heddle::report {
namespace {

constexpr std::string_view blanks = " \t", example = "`race-global file stencil.cu:12`";
/// In the order of Suppression::Subject.
constexpr std::array<std::string_view, 4> subjects = {"file", "kernel", "function", "module"};

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// A `#` inside a word belongs to it, as in the name of a lambda.
std::string_view withoutComment(std::string_view line) {
  for (size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1))
    if (at == 0 || blanks.find(line[at - 1]) != std::string_view::npos) return line.substr(0, at);
  return line;
}

/// In lower case.
std::string takeWord(std::string_view& text) {
  std::string word = lowerCase(text.substr(0, text.find_first_of(blanks)));
  text = trim(text.substr(word.size()));
  return word;
}

void parseKind(const std::string& word, Suppression& entry) {
  const size_t slash = word.find('/');
  entry.kind = word.substr(0, slash);
  if (slash != std::string::npos) entry.rule = word.substr(slash + 1);
  if (slash != std::string::npos && entry.rule.empty())
    fail(ErrorKind::InvalidInput, "'{}' has no rule after its slash", word);
  std::vector<std::string_view> names;
  for (const KindInfo& kind : findingKinds) {
    if (entry.kind == "*" || entry.kind == kind.name ||
        (entry.kind == kind.check && !kind.check.empty()))
      return;
    names.push_back(kind.name);
  }
  fail(ErrorKind::InvalidInput, "'{}' is not a kind of finding; write {}, memory, race or *",
       entry.kind, fmt::join(names, ", "));
}

/// Takes ":LINE" off the end, and the ":COLUMN" that comes along when a report's place is pasted.
void parseLine(Suppression& entry) {
  for (int numbers = 0; numbers < 2; ++numbers) {
    const size_t colon = entry.pattern.rfind(':');
    if (colon == std::string::npos) return;
    const std::string_view number = trim(std::string_view(entry.pattern).substr(colon + 1));
    uint32_t line = 0;
    if (std::from_chars(number.begin(), number.end(), line).ptr != number.end() || line == 0) {
      if (numbers > 0 || number.find('/') != std::string_view::npos) return;
      fail(ErrorKind::InvalidInput, "'{}' is not a line number; write one line, from 1", number);
    }
    entry.line = line;
    entry.pattern.erase(colon);
  }
}

void parseEntry(std::string_view text, Suppression& entry) {
  entry.text = text;
  parseKind(takeWord(text), entry);
  const std::string word = takeWord(text);
  const auto* subject = std::ranges::find(subjects, word);
  if (subject == subjects.end())
    fail(ErrorKind::InvalidInput,
         "after the kind comes file, kernel, function or module{}, as in {}",
         word.empty() ? "" : fmt::format(" and not '{}'", word), example);
  entry.subject = static_cast<Suppression::Subject>(subject - subjects.begin());
  entry.pattern = text;
  std::erase(entry.pattern, '"');
  if (entry.subject == Suppression::Subject::File) parseLine(entry);
  if (entry.pattern.starts_with("./")) entry.pattern.erase(0, 2);
  if (entry.pattern.ends_with('/')) entry.pattern += '*';
  if (entry.pattern.empty())
    fail(ErrorKind::InvalidInput, "after '{}' comes a name or a pattern, as in {}", word, example);
}

void parseVersion(std::string_view text) {
  if (takeWord(text) != "version")
    fail(ErrorKind::InvalidInput, "a suppression file starts with the line `version 1`");
  if (text != "1") fail(ErrorKind::InvalidInput, "this Heddle reads version 1, not '{}'", text);
}

} // namespace

bool Suppression::matches(const Finding& finding, std::span<const Place> places) const {
  const KindInfo& info = infoOf(finding.kind);
  if (kind != "*" && kind != info.name && kind != info.check) return false;
  if (!rule.empty() && rule != finding.rule) return false;
  const auto matchesFrame = [&](const Frame& frame) {
    if (subject == Subject::Function) return matchesFunction(pattern, frame.function);
    if (subject == Subject::Module) return matchesPath(pattern, frame.module);
    return (line == 0 || line == frame.source.line) && matchesPath(pattern, frame.source.file);
  };
  return std::ranges::any_of(places, [&](const Place& place) {
    if (!place.atFault) return false;
    return subject == Subject::Kernel ? matchesFunction(pattern, place.location.kernel)
                                      : std::ranges::any_of(place.frames, matchesFrame);
  });
}

std::vector<Suppression> parseSuppressions(std::string_view text, const std::string& file) {
  refuseWideText(text, file);
  if (text.find('\0') != std::string_view::npos)
    fail(ErrorKind::InvalidInput, "{} is not UTF-8 text; save it as that, and not as UTF-16", file);

  std::vector<Suppression> entries;
  bool hasVersion = false;
  uint32_t number = 0;
  for (const std::string& whole : linesOf(withPlainSpaces(text))) {
    ++number;
    const std::string_view line = trim(withoutComment(whole));
    if (line.empty()) continue;
    try {
      if (std::exchange(hasVersion, true))
        parseEntry(line, entries.emplace_back(Suppression{.origin = {file, number}}));
      else
        parseVersion(line);
    } catch (const Error& error) {
      fail(error.kind(), "{}:{}: {}", file, number, error.what());
    }
  }
  return entries;
}

} // namespace heddle::report
