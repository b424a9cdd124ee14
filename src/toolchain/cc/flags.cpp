#include "toolchain/cc/flags.h"

#include "base/error.h"
#include "base/files.h"
#include "base/spelling.h"
#include "toolchain/cc/flag_names.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

namespace heddle::toolchain {
namespace {

constexpr unsigned deepestOptionsFile = 16;

std::string_view fullName(const FlagName& name) {
  return name.full.empty() ? name.brief : name.full;
}

struct Match {
  const FlagName* name = nullptr;
  std::optional<std::string> value; ///< If the same word holds it.
};

/// -Ipath and -O3. After other letters, only some text can be a value: -mavx is no -m.
bool takesAttached(const FlagName& name, std::string_view rest) {
  if (name.brief.size() != 1 || name.takes == FlagName::Nothing) return false;
  if (name.brief == "m" || name.brief == "t")
    return rest.find_first_not_of("0123456789") == std::string_view::npos;
  return name.brief != "e";
}

Match match(std::string_view word) {
  const bool isFull = word.starts_with("--");
  word.remove_prefix(isFull ? 2 : 1);
  const size_t equals = word.find('=');
  for (const FlagName& name : flagNames) {
    if (word.substr(0, equals) != (isFull ? fullName(name) : name.brief)) continue;
    if (equals == std::string_view::npos) return {&name};
    if (name.takes != FlagName::Nothing) return {&name, std::string(word.substr(equals + 1))};
  }
  for (const FlagName& name : flagNames)
    if (!isFull && word.starts_with(name.brief) && takesAttached(name, word.substr(1)))
      return {&name, std::string(word.substr(1))};
  return {};
}

/// A comma parts items, unless it is in quotes or follows a backslash.
std::vector<std::string> listItems(std::string_view text) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\\,")) {
      items.back() += text[++i];
    } else if (text[i] == ',' && !quoted) {
      items.emplace_back();
    } else {
      quoted = quoted != (text[i] == '"');
      items.back() += text[i];
    }
  }
  if (items.size() > 1) std::erase(items, "");
  return items;
}

} // namespace

std::string Flag::spelling() const {
  if (name == inputFlag || name == unknownFlag) return value;
  return fmt::format("-{}{}{}", name, value.empty() ? "" : "=", value);
}

Flags::Flags(const Command& words) {
  read(shellWords(environmentValue("NVCC_PREPEND_FLAGS")), 0);
  read(words, 0);
  read(shellWords(environmentValue("NVCC_APPEND_FLAGS")), 0);
}

void Flags::read(const Command& words, unsigned depth) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->empty()) continue;
    Command typed = {*word};
    auto [name, value] = word->starts_with('-') ? match(*word) : Match();
    if (name == nullptr) {
      flags_.push_back({word->starts_with('-') ? unknownFlag : inputFlag, *word, typed});
      continue;
    }
    if (name->takes != FlagName::Nothing && !value) {
      if (++word == words.end()) fail(ErrorKind::InvalidInput, "{} needs a value", typed[0]);
      value = typed.emplace_back(*word);
    }
    const std::string text = value.value_or("");
    for (const std::string& item :
         name->takes == FlagName::List ? listItems(text) : Command{text}) {
      if (name->brief != "optf") {
        flags_.push_back({name->brief, item, std::exchange(typed, {})});
        continue;
      }
      const auto contents = readFile(item);
      if (!contents)
        fail(ErrorKind::InvalidInput, "cannot read {}: {}", item, std::strerror(errno));
      if (depth == deepestOptionsFile)
        fail(ErrorKind::InvalidInput, "the options file {} includes itself", item);
      read(shellWords(*contents), depth + 1);
    }
  }
}

bool Flags::has(std::string_view name) const {
  return std::ranges::find(flags_, name, &Flag::name) != flags_.end();
}

bool Flags::hasAny(std::initializer_list<std::string_view> names) const {
  return std::ranges::any_of(names, [&](std::string_view name) { return has(name); });
}

std::vector<std::string> Flags::values(std::string_view name) const {
  std::vector<std::string> found;
  for (const Flag& flag : flags_)
    if (flag.name == name) found.push_back(flag.value);
  return found;
}

std::string Flags::value(std::string_view name, std::string_view otherwise) const {
  const std::vector<std::string> found = values(name);
  return found.empty() ? std::string(otherwise) : found.back();
}

bool Flags::truth(std::string_view name, bool otherwise) const {
  const std::string text = value(name, otherwise ? "true" : "false");
  if (text != "true" && text != "false" && text != "1" && text != "0")
    fail(ErrorKind::InvalidInput, "-{} takes true or false, not '{}'", name, text);
  return text == "true" || text == "1";
}

std::string nearestFlag(std::string_view word) {
  std::vector<std::string> known;
  for (const FlagName& name : flagNames) {
    if (name.brief.size() > 2) known.push_back(fmt::format("-{}", name.brief));
    known.push_back(fmt::format("--{}", fullName(name)));
  }
  return suggestion(word.substr(0, word.find('=')), known);
}

Command shellWords(std::string_view text) {
  Command words;
  bool inWord = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::string_view(" \t\r\n").find(c) != std::string_view::npos) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    if (c == '\\' && quote != '\'' && i + 1 < text.size())
      words.back() += text[++i];
    else if (quote == 0 && (c == '"' || c == '\''))
      quote = c;
    else if (quote != 0 && c == quote)
      quote = 0;
    else
      words.back() += c;
  }
  return words;
}

Command toolWords(std::string_view item) {
  if (item.size() > 1 && item.front() == '"' && item.find('"', 1) == item.size() - 1)
    item = item.substr(1, item.size() - 2);
  return shellWords(item);
}

std::string shellQuoted(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") == std::string_view::npos)
    return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

} // namespace heddle::toolchain
