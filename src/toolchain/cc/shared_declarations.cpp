#include "toolchain/cc/shared_declarations.h"

#include "base/log.h"
#include "toolchain/cc/text.h"
#include "toolchain/cc/tools.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <ranges>
#include <set>

namespace heddle::toolchain {
namespace {

constexpr size_t none = std::string::npos;
constexpr const char* blanks = " \t\r\n";

struct Complaint {
  std::string file;
  uint32_t line = 0, column = 0;
  bool isOfConstructor = false;

  auto operator<=>(const Complaint&) const = default;
};

std::optional<Complaint> parse(std::string message) {
  Complaint complaint;
  complaint.isOfConstructor =
      message.ends_with(": error: initialization is not supported for __shared__ variables");
  if (!complaint.isOfConstructor &&
      !message.ends_with(": error: 'alignas' attribute cannot be applied to types") &&
      !message.ends_with(": error: an attribute list cannot appear here"))
    return std::nullopt;
  message.erase(message.rfind(": error: "));
  for (uint32_t* number : {&complaint.column, &complaint.line}) {
    const size_t colon = message.rfind(':');
    if (colon == none) return std::nullopt;
    *number = numberAfter(std::string_view(message).substr(colon), ":");
    message.erase(colon);
  }
  complaint.file = message;
  return complaint;
}

/// Past the end if there is no such place.
size_t offsetOf(const Complaint& complaint, std::string_view text) {
  size_t start = 0;
  for (uint32_t line = 1; line < complaint.line && start < text.size(); ++line)
    start = std::min(text.find('\n', start), text.size()) + 1;
  return start + complaint.column - 1;
}

std::string_view wordAt(std::string_view text) {
  const auto end =
      std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return {text.begin(), end};
}

std::string_view withoutBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

/// What follows the storage classes and alignments at the start of a declaration.
std::string_view afterSpecifiers(std::string_view text) {
  while (true) {
    text = withoutBlanks(text);
    const std::string_view word = wordAt(text);
    const bool aligns = word == "__align__" || word == "_Alignas" || word == "alignas";
    if (!aligns && word != "__shared__" && word != "__device__" && word != "static") return text;
    text.remove_prefix(word.size());
    for (int depth = 0; aligns && !text.empty();) {
      const char c = text.front();
      text.remove_prefix(1);
      if (c == '(') ++depth;
      if (c == ')' && --depth == 0) break;
    }
  }
}

// C's keyword may stand anywhere among the specifiers.
bool mendAlignment(std::string& text, size_t at) {
  const size_t start = text.find_last_of(";{}", at) + 1;
  if (wordAt(std::string_view(text).substr(at)) != "alignas" ||
      !contains(std::string_view(text).substr(start, at - start), "__"))
    return false;
  text.replace(at, 1, "_A");
  return true;
}

// An attribute after them would be lost in the template's argument.
bool areExtents(std::string_view text) {
  return text.empty() || (text.starts_with('[') && text[text.find_last_not_of(blanks)] == ']');
}

// Each variable goes into a union, which constructs nothing, and its name becomes a reference.
bool mendConstructor(std::string& text, size_t name) {
  const size_t start = text.rfind("__shared__", name), end = text.find(';', name);
  if (start == none || end == none) return false;
  std::string statement = text.substr(start, end - start);
  const auto lines = static_cast<size_t>(std::ranges::count(statement, '\n'));
  std::ranges::replace(statement, '\n', ' ');
  std::ranges::replace(statement, '\r', ' ');
  const std::string_view head = std::string_view(statement).substr(0, name - start);
  const std::string_view type = afterSpecifiers(head);
  if (type.empty() || statement.find_first_of(";{}=#") != none || contains(statement, "//") ||
      contains(type, "align") || contains(type, "__heddle::") || itemsOf(type).size() != 1)
    return false;

  std::string mended;
  for (const std::string& item : itemsOf(std::string_view(statement).substr(head.size()))) {
    const std::string_view variable = wordAt(withoutBlanks(item));
    const std::string_view extents = withoutBlanks(withoutBlanks(item).substr(variable.size()));
    if (variable.empty() || !areExtents(extents)) return false;
    mended += fmt::format(
        "{0}::__heddle::Unbuilt<{1}{2}> {3}__; static constexpr auto& {3} = {3}__.value;",
        head.substr(0, head.size() - type.size()), type, extents, variable);
  }
  text.replace(start, end + 1 - start, mended + std::string(lines, '\n'));
  return true;
}

} // namespace

bool SharedDeclarations::mend(std::string_view messages, Workspace& workspace, bool warns) {
  std::set<Complaint> complaints;
  for (const std::string& message : split(messages, '\n'))
    if (const auto complaint = parse(message)) complaints.insert(*complaint);

  bool mended = false;
  // From the end, so that an edit moves none of the places still to come.
  for (const Complaint& complaint : complaints | std::views::reverse) {
    const auto known = copies_.find(complaint.file);
    std::string text =
        known != copies_.end() ? known->second.text : readFile(complaint.file).value_or("");
    const size_t at = offsetOf(complaint, text);
    if (at >= text.size() || contains(complaint.file, ";")) continue;
    if (!(complaint.isOfConstructor ? mendConstructor(text, at) : mendAlignment(text, at)))
      continue;
    if (complaint.isOfConstructor && warns && !contains(text, "static_var_with_dynamic_init"))
      logWarning(fmt::format("{}:{}: the constructor of a __shared__ variable does not run",
                             complaint.file, complaint.line));
    Copy& copy = copies_[complaint.file];
    if (copy.path.empty()) copy.path = workspace.file(complaint.file, "mended.cu");
    copy.text = std::move(text);
    workspace.write(copy.path, copy.text);
    mended = true;
  }
  return mended;
}

Command SharedDeclarations::flags() const {
  Command words;
  for (const auto& [file, copy] : copies_)
    words += {"-Xclang", "-remap-file", "-Xclang", fmt::format("{};{}", file, copy.path.native())};
  return words;
}

} // namespace heddle::toolchain
