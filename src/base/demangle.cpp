#include "base/demangle.h"

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace heddle {
namespace {

/// Numba follows a function's name with a serial number and a long code for its options.
std::string withoutNumbasTags(std::string name) {
  const size_t first = name.find("[abi:v");
  const size_t between = name.find(']', first);
  if (between == std::string::npos || name.compare(between, 7, "][abi:c") != 0) return name;
  name.erase(first, name.find(']', between + 1) + 1 - first);
  constexpr std::string_view locals = "_3clocals_3e::"; // Python's `<locals>`, escaped.
  for (size_t at = 0; (at = name.find(locals, at)) != std::string::npos;)
    name.erase(at, locals.size());
  return name;
}

/// With separate compilation, nvcc puts a code for the file, and the code's length, before the name
/// of a static kernel.
std::string_view withoutFileCode(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  uint16_t length = 0;
  const char* const end = std::from_chars(symbol.begin() + prefix.size(), symbol.end(), length).ptr;
  const size_t start = end - symbol.begin() + length + 2;
  return length != 0 && start < symbol.size() ? symbol.substr(start) : symbol;
}

} // namespace

std::string demangle(std::string_view symbol) {
  std::string name(withoutFileCode(symbol));
  // Without the prefix, a C kernel named "f" would read as the type "float".
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? withoutNumbasTags(text.get()) : name;
}

} // namespace heddle
