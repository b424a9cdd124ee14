#include "cli/completion.h"

#include "models/model.h"

#include <algorithm>
#include <fmt/format.h>

namespace heddle::cli {
namespace {

using Option = Outline::Option;

struct Candidate {
  std::string word, meaning;
};
using Candidates = std::vector<Candidate>;

constexpr const char* nothing = "words\n";
constexpr const char* files = "files\n";

/// Those that go on from `typed`, each with `before` in front.
std::string offer(const Candidates& candidates, std::string_view typed,
                  std::string_view before = "") {
  std::string answer = nothing;
  for (const auto& [word, meaning] : candidates)
    if (word.starts_with(typed)) answer += fmt::format("{}{}\t{}\n", before, word, meaning);
  return answer;
}

/// The words that stand beside a comma or an "or", as in "show (default), trim or clear".
Candidates listedIn(std::string_view help) {
  std::string spaced;
  bool inAside = false;
  for (const char c : help) {
    if (c == '(' || c == ')') {
      inAside = c == '(';
    } else if (!inAside) {
      spaced += c == ',' ? " or " : std::string(1, c);
    }
  }
  std::vector<std::string> words = split(spaced, ' ');
  std::erase(words, "");
  Candidates found;
  for (size_t i = 0; i < words.size(); ++i)
    if ((i > 0 && words[i - 1] == "or") || (i + 1 < words.size() && words[i + 1] == "or"))
      found.push_back({words[i]});
  return found;
}

Candidates valuesOf(const Option& option) {
  for (const char* choice : {"ACTION", "CHECKS", "SHELL", "TIER"})
    if (option.value == choice) return listedIn(option.help);
  Candidates found;
  if (option.value.starts_with("MODEL"))
    for (const models::Model& model : models::allModels())
      found.push_back({model.name, model.title});
  return found;
}

/// The value starts at `start` in `word`, which may be `--flag=value`.
std::string offerValues(const Option& option, std::string_view word, size_t start = 0) {
  if (option.value == "CHECKS" || option.value.ends_with(",..."))
    start = std::max(start, word.rfind(',') + 1);
  const std::string answer = offer(valuesOf(option), word.substr(start), word.substr(0, start));
  const bool mayBeFile = option.value == "FILE" || option.value.starts_with("MODEL");
  return answer == nothing && mayBeFile ? files : answer;
}

const Option* optionWithValue(const Outline& command, std::string_view flag) {
  for (const Option& option : command.options)
    if (!option.value.empty() && std::ranges::count(option.flags, flag) > 0) return &option;
  return nullptr;
}

std::string offerFlags(const Outline& command, std::string_view word) {
  if (const size_t equals = word.find('='); equals != std::string::npos) {
    const Option* option = optionWithValue(command, word.substr(0, equals));
    return option ? offerValues(*option, word, equals + 1) : nothing;
  }
  Candidates flags;
  for (const Option& option : command.options)
    for (const std::string& flag : option.flags) flags.push_back({flag, option.help});
  return offer(flags, word);
}

/// For a word that is not a flag, and follows `earlier` such words.
std::string offerArguments(const Outline& command, std::string_view word, size_t earlier) {
  for (const Option& option : command.options)
    if (option.flags.empty() && earlier-- == 0) return offerValues(option, word);
  Candidates names;
  for (const Outline& each : command.subcommands) names.push_back({each.name, each.summary});
  return offer(names, word);
}

bool startsCommand(const Outline& command) {
  return command.usages.front().find(" COMMAND") != std::string::npos;
}

} // namespace

std::string complete(const Outline& heddle, const Command& words) {
  if (words.empty()) return offerArguments(heddle, "", 0);
  if (words.size() > 1 && words[0] == "cc") return files; // Its flags are nvcc's.
  const Outline* command = &heddle;
  size_t arguments = 0;
  bool flagsEnded = false;
  for (size_t index = 0;; ++index) {
    const std::string& word = words[index];
    const size_t left = words.size() - index;
    if (!flagsEnded && word.starts_with('-')) {
      if (left == 1) return offerFlags(*command, word);
      flagsEnded = word == "--";
      if (const Option* option = optionWithValue(*command, word)) {
        if (left == 2) return offerValues(*option, words.back());
        ++index;
      }
      continue;
    }
    if (startsCommand(*command)) return fmt::format("command {}\n", left);
    if (left == 1) return offerArguments(*command, word, arguments);
    if (command->subcommands.empty()) {
      ++arguments;
      continue;
    }
    const auto chosen = std::ranges::find(command->subcommands, word, &Outline::name);
    if (chosen == command->subcommands.end()) return nothing;
    command = &*chosen;
  }
}

} // namespace heddle::cli
