#include "toolchain/cc/kernel_directives.h"

#include "toolchain/cc/text.h"

#include <fmt/core.h>

#include <map>

namespace heddle::toolchain {
namespace {

/// "2, 1" from `@.args = ... { i32, i32 } { i32 2, i32 1 }, section "llvm.metadata"`.
std::string numbersIn(std::string_view constant) {
  std::string numbers;
  if (const size_t values = constant.find("} {"); values != std::string_view::npos)
    for (const std::string& value : split(constant.substr(values + 3), ','))
      if (value.starts_with(" i"))
        numbers +=
            fmt::format("{}{}", numbers.empty() ? "" : ", ", numberAfter(value.substr(1), " "));
  return numbers;
}

std::string directiveFor(std::string_view annotation, const std::string& numbers) {
  if (contains(annotation, "c\"heddle.maxnreg\\00\""))
    return numbers.empty() ? "" : fmt::format("\n.maxnreg {}", numbers);
  if (!contains(annotation, "c\"heddle.cluster_dims\\00\"")) return "";
  return "\n.explicitcluster" + (numbers.empty() ? "" : "\n.reqnctapercluster " + numbers);
}

} // namespace

std::string addKernelDirectives(std::string ptx, std::string_view ir) {
  std::map<std::string, std::string> globals;
  for (const std::string& line : split(ir.substr(0, ir.find("\ndefine ")), '\n'))
    if (line.starts_with('@')) globals[firstGlobal(line)] = line;

  // Each is { kernel, text, file, line, arguments }.
  for (const std::string& annotation : split(globals["@llvm.global.annotations"], '{')) {
    Lines names;
    for (size_t at = findGlobal(annotation); at != std::string::npos;
         at = findGlobal(annotation, at + names.back().size()))
      names.push_back(globalAt(annotation, at));
    if (names.size() < 3) continue;
    const std::string directive =
        directiveFor(globals[names[1]], names.size() > 3 ? numbersIn(globals[names[3]]) : "");
    // A declaration may come before the definition.
    const size_t entry = ptx.rfind(fmt::format(".entry {}(", names[0].substr(1)));
    if (entry == std::string::npos) continue;
    const size_t end = ptx.find(')', entry) + 1;
    if (!contains(std::string_view(ptx).substr(end, ptx.find('{', end) - end), directive))
      ptx.insert(end, directive);
  }
  return ptx;
}

} // namespace heddle::toolchain
