// Turns the entries of a file into a model.
#include "models/model.h"

#include "base/spelling.h"
#include "models/consistency.h"
#include "models/values.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace heddle::models {
namespace {

constexpr std::string_view attributeNames[] = {
#define KEY(name) #name
#include "models/attributes.inc"
#undef KEY
};

constexpr uint32_t largestGroup = 32, usualGroup = 16;

std::string groupKey(uint32_t size) { return fmt::format("groups_of_{}", size); }

struct Section {
  std::string name;
  std::vector<std::string> keys;

  bool has(std::string_view key) const { return std::ranges::find(keys, key) != keys.end(); }
};

/// All that a file may hold, in order.
std::vector<Section> sectionsOf(std::span<const Key> keys) {
  std::vector<Section> sections = {{"", {"format", "base"}}};
  for (const Key& key : keys) {
    if (key.section != sections.back().name) sections.push_back({std::string(key.section)});
    sections.back().keys.emplace_back(key.name);
  }
  for (Section& section : sections) {
    if (section.name == "clusters")
      for (uint32_t size = largestGroup; size > 0; --size) section.keys.push_back(groupKey(size));
    if (section.name == "attributes")
      for (const std::string_view name : attributeNames)
        if (std::string key = lowerCase(name); !section.has(key))
          section.keys.push_back(std::move(key));
  }
  return sections;
}

std::string where(std::string_view section) {
  return section.empty() ? "before the first section" : fmt::format("in [{}]", section);
}

void requireKnown(const Entry& entry, std::span<const Section> sections) {
  const auto own = std::ranges::find(sections, entry.section, &Section::name);
  if (own == sections.end()) {
    std::vector<std::string> names;
    for (const Section& section : sections.subspan(1)) names.push_back(section.name);
    const std::string nearest = suggestion(entry.section, names);
    entry.refuse("there is no section [{}]{}", entry.section,
                 nearest.empty() ? fmt::format("; the sections are {}", fmt::join(names, ", "))
                                 : nearest);
  }
  if (entry.key.empty() || own->has(entry.key)) return;
  for (const Section& other : sections)
    if (other.has(entry.key))
      entry.refuse("`{}` belongs {}, not {}", entry.key, where(other.name), where(own->name));
  entry.refuse("there is no key `{}` {}{}", entry.key, where(own->name),
               suggestion(entry.key, own->keys));
}

/// What a file says of itself is not true of those that build on it.
bool isAboutItsFile(const Entry& entry) {
  return entry.section.empty() &&
         (entry.key == "title" || entry.key == "source" || entry.key == "validated");
}

[[noreturn]] void refuseMissing(const ModelFile& file, const Key& key) {
  const Entry* heading = file.find(key.section, "");
  const Entry& nearest = heading && heading->depth == 0 ? *heading : file.entries.front();
  nearest.refuse("`{}` is missing {}; give it, or a `base` that has it", key.name,
                 where(key.section));
}

void readAttributes(Model& model, const ModelFile& file) {
  using Limits = std::numeric_limits<int>;
  for (const Entry& entry : file.entries)
    if (entry.section == "attributes" && !entry.key.empty())
      model.attributes.emplace(entry.key, wholeNumber(entry, -1, Limits::max()));
}

void readClusters(Model& model, const ModelFile& file) {
  if (model.attribute("cluster_launch").value_or(0) == 0) {
    model.blocksPerCluster = model.blocksPerClusterOptIn = 1;
    model.clusteredBlocksPerMultiprocessor = 0;
    return;
  }
  std::vector<uint32_t>& groups = model.clusterGroups;
  for (uint32_t size = 1; size <= largestGroup; ++size)
    if (const Entry* entry = file.find("clusters", groupKey(size)))
      groups.insert(groups.end(), wholeNumber(*entry, 0, 1024), size);
  const uint32_t grouped = std::reduce(groups.begin(), groups.end());
  if (grouped == model.multiprocessors) return;
  // The groups are those of another chip, as when a file changes the count of its base.
  groups.assign(model.multiprocessors / usualGroup, usualGroup);
  if (const uint32_t rest = model.multiprocessors % usualGroup) groups.push_back(rest);
}

/// In quotes if it would otherwise read back as another.
std::string spelt(const std::string& value) {
  constexpr std::string_view blanks = " \t";
  const bool isPlain = value.front() != '"' && value.find('#') == std::string::npos &&
                       blanks.find(value.front()) == std::string_view::npos &&
                       blanks.find(value.back()) == std::string_view::npos;
  return isPlain ? value : '"' + value + '"';
}

std::string flatten(const ModelFile& file, std::span<const Section> sections) {
  std::string text = file.preamble;
  for (const Section& section : sections) {
    std::string lines;
    for (const std::string& key : section.keys) {
      const Entry* entry = file.find(section.name, key);
      // The text is for editing, after which nobody has compared it with hardware.
      if (entry == nullptr || key == "base" || key == "validated") continue;
      lines += fmt::format("{} = {}{}{}\n", key, spelt(entry->value),
                           entry->comment.empty() ? "" : " ", entry->comment);
    }
    if (!section.name.empty() && !lines.empty()) text += fmt::format("\n[{}]\n", section.name);
    text += lines;
  }
  return text;
}

} // namespace

std::optional<int64_t> Model::attribute(std::string_view key) const {
  const auto found = attributes.find(key);
  if (found == attributes.end()) return std::nullopt;
  return found->second;
}

Model parseModel(std::string_view path, std::string_view text) {
  Model model;
  const std::vector<Key> keys = keysOf(model);
  const std::vector<Section> sections = sectionsOf(keys);
  ModelFile file = readModelFile(path, text);
  for (const Entry& entry : file.entries) requireKnown(entry, sections);
  std::erase_if(file.entries,
                [](const Entry& each) { return each.depth > 0 && isAboutItsFile(each); });

  for (const Key& key : keys)
    if (const Entry* entry = file.find(key.section, key.name)) assign(key, *entry);
  for (const Key& key : keys)
    if (key.least > 0 && file.find(key.section, key.name) == nullptr) refuseMissing(file, key);
  readAttributes(model, file);
  readClusters(model, file);
  requireConsistent(model, file);

  model.name = std::filesystem::path(path).filename();
  model.locator = path;
  if (model.title.empty()) model.title = model.product;
  if (model.source.empty()) model.source = "its file names none";
  model.text = flatten(file, sections);
  return model;
}

} // namespace heddle::models
