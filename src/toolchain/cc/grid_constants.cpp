#include "toolchain/cc/grid_constants.h"

#include <fmt/ranges.h>

#include <map>

namespace heddle::toolchain {
namespace {

constexpr size_t unusedNode = 1'100'000'000; ///< Past clang's metadata, and device_ir.cpp's.

/// From 1; 0 unless `value` is a parameter that is passed in memory. The others cannot be marked.
size_t placeOfParameter(std::string_view definition, const std::string& value) {
  const Lines parameters =
      itemsOf(definition.substr(definition.find('(', findGlobal(definition)) + 1));
  for (size_t i = 0; i < parameters.size(); ++i)
    if (parameters[i].ends_with(' ' + value) && contains(parameters[i], " byval(")) return i + 1;
  return 0;
}

} // namespace

void markGridConstants(Lines& lines) {
  std::map<std::string, std::vector<size_t>> places;
  std::string annotation;
  std::string_view definition;
  for (std::string& line : lines) {
    if (line.starts_with('@') && contains(line, R"(c"heddle.grid_constant\00")"))
      annotation = firstGlobal(line);
    if (line.starts_with("define ")) definition = line;
    if (!line.starts_with("  call void @llvm.var.annotation")) continue;
    const Lines operands = itemsOf(std::string_view(line).substr(line.find('(') + 1));
    if (firstGlobal(operands.at(1)) != annotation) continue;
    if (const size_t place =
            placeOfParameter(definition, operands[0].substr(operands[0].rfind(' ') + 1)))
      places[firstGlobal(definition)].push_back(place);
    line.clear();
  }
  size_t node = unusedNode;
  for (const auto& [kernel, list] : places)
    lines.push_back(fmt::format("!nvvm.annotations = !{{!{0}}}\n"
                                "!{0} = !{{ptr {1}, !\"grid_constant\", !{{i32 {2}}}}}",
                                node++, kernel, fmt::join(list, ", i32 ")));
}

} // namespace heddle::toolchain
