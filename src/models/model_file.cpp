#include "models/model_file.h"

#include "base/files.h"
#include "base/input_limits.h"
#include "base/spelling.h"
#include "base/text.h"
#include "models/built_in.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace heddle::models {
namespace {

namespace fs = std::filesystem;

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view unquote(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// Where a line's comment starts. A `#` inside a value in quotes belongs to it.
size_t startOfComment(std::string_view line) {
  const size_t hash = std::min(line.find('#'), line.size());
  const size_t equals = line.find('=');
  const size_t open = equals < hash ? line.find_first_not_of(" \t", equals + 1) : hash;
  if (open >= hash || line[open] != '"') return hash;
  for (size_t close = open; (close = line.find('"', close + 1)) != std::string_view::npos;) {
    const size_t next = std::min(line.find_first_not_of(" \t", close + 1), line.size());
    if (next == line.size() || line[next] == '#') return next;
  }
  return hash;
}

bool isControl(char c) { return (c >= 0 && c < ' ' && c != '\t') || c == '\x7f'; }

void readStatement(Entry& entry, std::string_view statement) {
  if (statement.starts_with('[')) {
    if (!statement.ends_with(']')) entry.refuse("expected `]` at the end of the heading");
    entry.section = lowerCase(trim(statement.substr(1, statement.size() - 2)));
    if (entry.section.empty()) entry.refuse("expected the name of a section");
    return;
  }
  const size_t equals = statement.find('=');
  if (equals == std::string_view::npos || equals == 0)
    entry.refuse("expected `key = value` or `[section]`");
  entry.key = lowerCase(trim(statement.substr(0, equals)));
  entry.value = unquote(trim(statement.substr(equals + 1)));
  if (entry.value.empty()) entry.refuse("`{}` has no value", entry.key);
}

// The lines that follow may mean something else in another format, so this cannot wait.
void requireKnownFormat(const Entry& entry) {
  if (entry.value == std::to_string(formatVersion)) return;
  if (entry.value[0] != '0' && entry.value.find_first_not_of("0123456789") == std::string::npos)
    entry.refuse("the file has format {}, and this Heddle reads format {}; use a newer Heddle",
                 entry.value, formatVersion);
  entry.refuse("`format` is '{}'; it takes {}", entry.value, formatVersion);
}

ModelFile readOne(const std::string& name, std::string_view text, unsigned depth) {
  refuseWideText(text, name);
  ModelFile file;
  std::string section;
  unsigned number = 0;
  for (const std::string& whole : linesOf(withPlainSpaces(text))) {
    const std::string_view line = trim(whole);
    Entry entry{.section = section, .place = fmt::format("{}:{}", name, ++number), .depth = depth};
    if (std::ranges::any_of(line, isControl))
      entry.refuse("this line has a control character; save the file as plain text, in UTF-8");
    const size_t hash = startOfComment(line);
    entry.comment = line.substr(hash);
    if (hash == 0) {
      if (file.entries.empty() && !line.empty()) file.preamble += entry.comment + "\n";
      continue;
    }
    if (file.entries.size() == limit::modelEntries)
      entry.refuse("the file is over the limit of {} keys and headings", limit::modelEntries);
    readStatement(entry, trim(line.substr(0, hash)));
    section = entry.section;
    if (const Entry* first = file.find(section, entry.key); first && !entry.key.empty())
      entry.refuse("`{}` was given already, at {}", entry.key, first->place);
    if (section.empty() && entry.key == "format") requireKnownFormat(entry);
    file.entries.push_back(std::move(entry));
  }
  if (file.find("", "format") == nullptr)
    fail(ErrorKind::InvalidInput, "{}:1: a model file starts with `format = {}`", name,
         formatVersion);
  return file;
}

[[noreturn]] void refuseBase(const Entry& base) {
  std::vector<std::string> names;
  for (const BuiltIn& each : builtIns()) names.emplace_back(each.name);
  const std::string nearest = suggestion(lowerCase(base.value), names);
  base.refuse("there is no model '{}' to be the base{}", base.value,
              nearest.empty() ? "; `heddle devices` lists them" : nearest);
}

/// `above` has the users' files that build on this one.
ModelFile readChain(const fs::path& path, std::string_view text, std::vector<fs::path> above) {
  ModelFile file = readOne(path, text, above.size());
  const Entry* base = file.find("", "base");
  if (base == nullptr) return file;

  above.push_back(path);
  ModelFile below;
  if (const BuiltIn* builtIn = findBuiltIn(base->value)) {
    below = readChain(fmt::format("{}.gpu", builtIn->name), builtIn->text, above);
  } else {
    const fs::path next = path.parent_path() / base->value;
    std::error_code ignored;
    if (!looksLikePath(base->value) && !fs::exists(next, ignored)) refuseBase(*base);
    for (const fs::path& each : above)
      if (fs::equivalent(each, next, ignored))
        base->refuse("the bases go round in a circle, back to {}", each.native());
    below = readChain(next, readModelText(next, base->place + ": "), above);
  }
  file.entries.insert(file.entries.end(), below.entries.begin(), below.entries.end());
  if (!file.preamble.empty() && !below.preamble.empty()) file.preamble += "#\n";
  file.preamble += below.preamble;
  return file;
}

} // namespace

const Entry* ModelFile::find(std::string_view section, std::string_view key) const {
  const auto found = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.key == key && entry.section == section; });
  return found == entries.end() ? nullptr : &*found;
}

ModelFile readModelFile(const fs::path& path, std::string_view text) {
  return readChain(path, text, {});
}

std::string readModelText(const fs::path& path, std::string_view context) {
  const auto refuse = [&](std::string_view why) {
    fail(ErrorKind::InvalidInput, "{}cannot read the model file {}: {}", context, path.native(),
         why);
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse(error.message());
  // Each process reads it for itself, which a pipe would not bear.
  if (!fs::is_regular_file(status)) refuse("it is not a plain file");
  if (fs::file_size(path, error) > limit::modelBytes)
    refuse(fmt::format("it is too large to be one; the limit is {} MiB", limit::modelBytes >> 20));
  std::optional<std::string> text = readFile(path);
  if (!text) refuse(std::strerror(errno));
  return std::move(text).value_or("");
}

} // namespace heddle::models
