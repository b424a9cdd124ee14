#include "loader/native_target.h"

#include "loader/names.h"
#include "loader/system.h"

#include <algorithm>

namespace heddle::loader {
namespace {

constexpr std::string_view native = "native", prefix = "sm_";

bool isFlag(std::string_view word) { return word == "-arch" || word == "--gpu-architecture"; }

/// Takes the words of a command line in order.
class Renamer {
public:
  explicit Renamer(std::string_view target) : target_(target) {}

  /// What is left of a longer word is filled with `padding`.
  void take(std::string_view word, char padding) {
    const bool isValue =
        word.ends_with(native) &&
        (word == native ? isFlag(previous_)
                        : word[word.size() - native.size() - 1] == '=' &&
                              isFlag({word.data(), word.size() - native.size() - 1}));
    previous_ = word;
    if (!isValue) return;
    char* const end = const_cast<char*>(word.data()) + word.size();
    char* next = end - native.size();
    for (const std::string_view part : {prefix, target_})
      for (const char c : part) *next++ = c;
    while (next != end) *next++ = padding;
  }

  void takeAll(std::string_view words) {
    while (!words.empty()) {
      const std::string_view word(words.begin(), std::ranges::find(words, ' '));
      if (!word.empty()) take(word, ' ');
      words.remove_prefix(std::min(word.size() + 1, words.size()));
    }
  }

private:
  std::string_view target_, previous_;
};

} // namespace

void nameNativeTarget(char** arguments, char** environment) {
  if (!arguments[0] || !fileName(arguments[0]).starts_with("nvcc")) return;
  const std::string_view target = environmentValue(environment, "HEDDLE_TARGET=");
  if (target.empty() || prefix.size() + target.size() > native.size()) return;
  Renamer renamer(target);
  renamer.takeAll(environmentValue(environment, "NVCC_PREPEND_FLAGS="));
  while (*++arguments) renamer.take(*arguments, '\0');
  renamer.takeAll(environmentValue(environment, "NVCC_APPEND_FLAGS="));
}

} // namespace heddle::loader
