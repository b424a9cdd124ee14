#include "machine/services/printf_format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>

namespace heddle::machine {
namespace {

/// One conversion, from its `%` to its letter.
struct Conversion {
  std::string flags;
  int width = 0, precision = -1;
  std::string_view length;
  char letter = 0;

  template <class T> std::string show(std::string_view hostLength, T value) const {
    const std::string pattern = "%" + flags + "*.*" + std::string(hostLength) + letter;
    const int size = std::snprintf(nullptr, 0, pattern.c_str(), width, precision, value);
    std::string text(static_cast<size_t>(std::max(size, 0)), '\0');
    std::snprintf(text.data(), text.size() + 1, pattern.c_str(), width, precision, value);
    return text;
  }
};

std::string_view takeWhile(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
}

int takeNumber(std::string_view& text, PrintfArguments& arguments) {
  constexpr int most = 1 << 20; // A stray argument must not take all memory.
  int number = 0;
  if (text.starts_with('*')) {
    text.remove_prefix(1);
    number = static_cast<int>(arguments.next(4));
  } else {
    const std::string_view digits = takeWhile(text, "0123456789");
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
  }
  return std::clamp(number, -most, most);
}

Conversion takeConversion(std::string_view& text, PrintfArguments& arguments) {
  Conversion conversion{std::string(takeWhile(text, "-+ #0"))};
  conversion.width = takeNumber(text, arguments);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    conversion.precision = takeNumber(text, arguments);
  }
  conversion.length = takeWhile(text, "hlzjt");
  if (!text.empty()) {
    conversion.letter = text.front();
    text.remove_prefix(1);
  }
  return conversion;
}

std::string show(const Conversion& conversion, std::string_view written,
                 PrintfArguments& arguments) {
  const auto isOneOf = [&](std::string_view letters) {
    return letters.find(conversion.letter) != std::string_view::npos;
  };
  if (isOneOf("diouxX")) {
    const bool isLong = conversion.length.find_first_of("lzjt") != std::string_view::npos;
    if (isLong) return conversion.show("ll", static_cast<long long>(arguments.next(8)));
    return conversion.show(conversion.length.substr(0, 2), static_cast<int>(arguments.next(4)));
  }
  if (isOneOf("fFeEgGaA")) return conversion.show("", std::bit_cast<double>(arguments.next(8)));
  switch (conversion.letter) {
  case 'c': return conversion.show("", static_cast<int>(arguments.next(1)));
  case 'p': return conversion.show("", reinterpret_cast<void*>(arguments.next(8)));
  case 's': {
    const uint64_t address = arguments.next(8);
    const auto most = static_cast<size_t>(std::max(conversion.precision, -1));
    return conversion.show("", address ? arguments.stringAt(address, most).c_str() : "(null)");
  }
  case '%': return "%";
  default: return std::string(written);
  }
}

} // namespace

std::string formatPrintf(std::string_view format, PrintfArguments& arguments) {
  std::string text;
  for (size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    const std::string_view start = format.substr(percent);
    format = start.substr(1);
    const Conversion conversion = takeConversion(format, arguments);
    text += show(conversion, start.substr(0, start.size() - format.size()), arguments);
  }
  return text += format;
}

} // namespace heddle::machine
