#include "toolchain/cc/class_arguments.h"

#include <map>

namespace heddle::toolchain {
namespace {

using Names = std::set<std::string>;

constexpr size_t none = std::string::npos;
constexpr std::string_view byValue = " byval(";

/// The attribute that starts there, with its type, whose name may be quoted and hold brackets.
std::string attributeAt(std::string_view line, size_t at) {
  const size_t type = at + byValue.size();
  const size_t rest = line.substr(type).starts_with("%\"") ? line.find('"', type + 2) : type;
  return std::string(line.substr(at, line.find(')', rest) + 1 - at));
}

/// Each `%name` of a line, with its place.
std::map<size_t, std::string> valuesIn(std::string_view line) {
  std::map<size_t, std::string> values;
  for (size_t at = line.find(" %"); at != none; at = line.find(" %", at + 1))
    values[at] = line.substr(at + 1, line.find_first_of(" ,)", at + 1) - at - 1);
  return values;
}

bool isCall(std::string_view line) { return line.starts_with("  ") && contains(line, " call "); }

Names attributesOfBuiltTypes(const Lines& lines) {
  Names attributes;
  std::map<std::string, std::string> wholeOf, attributeOf;
  Names seen;
  for (const std::string& line : lines) {
    if (line == "}") {
      for (const auto& [value, attribute] : attributeOf)
        if (seen.contains(value)) attributes.insert(attribute);
      wholeOf.clear();
      attributeOf.clear();
      seen.clear();
    }
    const auto whole = [&](const std::string& value) {
      return wholeOf.contains(value) ? wholeOf[value] : value;
    };
    if (line.starts_with("  %") && contains(line, " = getelementptr ") &&
        contains(line, ", ptr %")) {
      const auto values = valuesIn(line);
      wholeOf[values.begin()->second] = whole(values.lower_bound(line.find(", ptr %"))->second);
    }
    if (!isCall(line) || firstGlobal(line).starts_with("@llvm.")) continue;
    size_t at = line.find(byValue);
    for (const auto& [place, value] : valuesIn(line)) {
      if (at < place) {
        attributeOf[value] = attributeAt(line, at);
        at = line.find(byValue, place);
      } else {
        seen.insert(whole(value));
      }
    }
  }
  return attributes;
}

} // namespace

void passClassesInPlace(Lines& lines, const Names& kernels, bool ofAllTypes) {
  const Names built = ofAllTypes ? Names() : attributesOfBuiltTypes(lines);
  for (std::string& line : lines) {
    const bool isHeading = line.starts_with("define ") || line.starts_with("declare ");
    if (isHeading ? kernels.contains(firstGlobal(line)) : !isCall(line)) continue;
    // The runtime's own, which take classes as nvcc passes them.
    if (contains(line, " @cudaLaunchDevice(") || contains(line, " @cudaMemset3DAsync(")) continue;
    for (size_t at = 0; (at = line.find(byValue, at)) != none; ++at)
      if (const std::string attribute = attributeAt(line, at);
          ofAllTypes || built.contains(attribute))
        line.erase(at, attribute.size());
  }
}

} // namespace heddle::toolchain
