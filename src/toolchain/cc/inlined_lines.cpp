#include "toolchain/cc/inlined_lines.h"

#include "toolchain/cc/text.h"

#include <fmt/core.h>

namespace heddle::toolchain {
namespace {

constexpr uint32_t firstNumber = 1'000'000'000; ///< Past the lines of any source.
constexpr std::string_view nameLabel = "$L__inlined";

/// LLVM writes a byte that is not plain as two hex digits, and PTX as three octal ones.
std::string stringAfter(std::string_view line, std::string_view lead) {
  std::string text;
  for (size_t at = line.find(lead) + lead.size(); at < line.size() && line[at] != '"'; ++at) {
    unsigned byte = 0;
    if (line[at] != '\\') {
      text += line[at];
    } else if (line[at + 1] == '\\') {
      text += line.substr(at++, 2);
    } else {
      std::from_chars(line.begin() + at + 1, line.begin() + at + 3, byte, 16);
      text += fmt::format("\\{:03o}", byte);
      at += 2;
    }
  }
  return text;
}

std::string pathOf(std::string_view file) {
  const std::string name = stringAfter(file, "filename: \"");
  const std::string folder = stringAfter(file, "directory: \"");
  return name.starts_with('/') || folder.empty() ? name : folder + '/' + name;
}

} // namespace

std::string InlinedLines::number(std::string_view ir) {
  Lines lines = split(ir, '\n');
  for (std::string& line : lines) {
    if (!line.starts_with('!')) continue;
    const uint32_t node = numberAfter(line, "!");
    if (contains(line, "= !DIFile(")) {
      paths_[node] = pathOf(line);
    } else if (contains(line, " !DILocation(")) {
      const Place place = {numberAfter(line, "line: "), numberAfter(line, "column: "),
                           numberAfter(line, "scope: !"), numberAfter(line, "inlinedAt: !")};
      places_[node] = place;
      if (place.caller != 0)
        replace(line, fmt::format("line: {}", place.line),
                fmt::format("line: {}", firstNumber + node));
    } else if (contains(line, "file: !")) {
      fileOfScope_[node] = numberAfter(line, "file: !");
    }
  }
  return joined(lines);
}

std::vector<InlinedLines::Place> InlinedLines::chainOf(uint32_t node) const {
  std::vector<Place> chain;
  for (auto place = places_.find(node); place != places_.end();
       place = places_.find(place->second.caller))
    if (place->second.line != 0 && fileOfScope_.contains(place->second.scope))
      chain.insert(chain.begin(), place->second);
  return chain;
}

std::string InlinedLines::restore(std::string_view ptx) const {
  Lines lines = split(ptx, '\n');
  std::map<std::string, size_t> files;
  size_t lastFile = 0;
  for (const std::string& line : lines) {
    if (!line.starts_with("\t.file\t")) continue;
    lastFile = std::max<size_t>(lastFile, numberAfter(line, ".file\t"));
    const size_t begin = line.find('"') + 1;
    files[line.substr(begin, line.rfind('"') - begin)] = numberAfter(line, ".file\t");
  }
  std::string ending;
  const auto fileOf = [&](const Place& place) {
    const auto [file, isNew] = files.try_emplace(paths_.at(fileOfScope_.at(place.scope)));
    if (isNew) {
      file->second = ++lastFile;
      ending += fmt::format("\t.file\t{} \"{}\"\n", file->second, file->first);
    }
    return file->second;
  };

  bool inlines = false;
  for (std::string& line : lines) {
    const uint32_t number = line.starts_with("\t.loc\t") ? numberAfter(line, " ") : 0;
    if (number < firstNumber) continue;
    // `inlined_at` names a `.loc` that came before, so the callers go first.
    std::string directives, caller;
    for (const Place& place : chainOf(number - firstNumber)) {
      const std::string here = fmt::format("{} {} {}", fileOf(place), place.line, place.column);
      directives += caller.empty() ? "\t.loc\t" + here
                                   : fmt::format("\n\t.loc\t{}, function_name {}, inlined_at {}",
                                                 here, nameLabel, caller);
      caller = here;
    }
    line = directives;
    inlines = true;
  }
  if (inlines) ending += fmt::format("\t.section\t.debug_str\n\t{{\n{}:\n.b8 0\n\t}}\n", nameLabel);
  return joined(lines) + ending;
}

} // namespace heddle::toolchain
