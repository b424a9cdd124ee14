#include "toolchain/cc/device_ir.h"

#include "toolchain/cc/class_arguments.h"
#include "toolchain/cc/conversions.h"
#include "toolchain/cc/grid_constants.h"
#include "toolchain/cc/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace heddle::toolchain {
namespace {

constexpr size_t unusedNode = 1'000'000'000; ///< Past the numbers of clang's own metadata.

std::set<std::string> kernelsOf(const Lines& lines) {
  std::set<std::string> kernels;
  for (const std::string& line : lines)
    if (line.starts_with('!') ? contains(line, ", !\"kernel\", ") : contains(line, " ptx_kernel "))
      kernels.insert(firstGlobal(line));
  return kernels;
}

void hideFunctions(Lines& lines, const std::set<std::string>& kernels) {
  for (std::string& line : lines)
    if (line.starts_with("define dso_local ") && !kernels.contains(firstGlobal(line)))
      replace(line, "dso_local", "internal");
}

// Under -rdc, clang renames a static variable once it sees the host use it. The code that it has
// made by then is left with the old name, which nothing defines.
void followRenamedStatics(Lines& lines) {
  std::map<std::string, std::string> renamed;
  for (const std::string& line : lines) {
    const std::string name = line.starts_with('@') ? firstGlobal(line) : "";
    if (contains(name, "__static__")) renamed[name.substr(0, name.rfind("__static__"))] = name;
  }
  if (renamed.empty()) return;
  std::erase_if(lines, [&](const std::string& line) {
    return line.starts_with('@') && renamed.contains(firstGlobal(line));
  });
  for (std::string& line : lines)
    for (size_t at = findGlobal(line); at != std::string::npos;) {
      const std::string name = globalAt(line, at);
      const auto found = renamed.find(name);
      if (found != renamed.end()) line.replace(at, name.size(), found->second);
      at = findGlobal(line, at + name.size());
    }
}

// PTX cannot start a variable with a shared address, and without the optimiser the references that
// shared_declarations.h makes would stay, although each use has been resolved.
void dropUnusedReferences(Lines& lines) {
  for (std::string& line : lines) {
    if (!line.starts_with('@') || !contains(line, " constant ptr addrspacecast (ptr addrspace(3) "))
      continue;
    const std::string name = firstGlobal(line);
    const auto uses = [&](const std::string& other) {
      size_t at = other.find(name, 1);
      while (at != std::string::npos && globalAt(other, at) != name) at = other.find(name, at + 1);
      return at != std::string::npos;
    };
    if (std::ranges::none_of(lines, uses)) line.clear();
  }
}

void markManaged(Lines& lines) {
  Lines notes;
  for (std::string& line : lines) {
    if (!line.starts_with('@') || !replace(line, managedMark, "")) continue;
    notes.push_back(fmt::format("!nvvm.annotations = !{{!{0}}}\n"
                                "!{0} = !{{ptr addrspace(1) {1}, !\"managed\", i32 1}}",
                                unusedNode + notes.size(), firstGlobal(line)));
  }
  lines.insert(lines.end(), notes.begin(), notes.end());
}

} // namespace

std::string prepareDeviceIr(std::string_view ir, const ClangOptions& options) {
  Lines lines = split(ir, '\n');
  const std::set<std::string> kernels = kernelsOf(lines);
  if (!options.keepsFunctions) hideFunctions(lines, kernels);
  if (!options.keepsAbi) passClassesInPlace(lines, kernels, options.separate);
  widenConversions(lines);
  followRenamedStatics(lines);
  dropUnusedReferences(lines);
  markManaged(lines);
  markGridConstants(lines);
  return joined(lines);
}

} // namespace heddle::toolchain
