#include "clients/kept_ptx.h"

#include "base/files.h"
#include "base/log.h"
#include "base/process.h"
#include "clients/folder.h"
#include "clients/lines.h"
#include "clients/scripts.h"
#include "clients/triton.h"
#include "ptx/cubin.h"

#include <fmt/core.h>
#include <mutex>

namespace heddle::clients {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> entryFor(std::string_view kind, std::string_view contents) {
  const auto folder = clientsFolder();
  if (!folder) return std::nullopt;
  return *folder / kind / fmt::format("{:016x}", std::hash<std::string_view>()(contents));
}

void store(const fs::path& path, std::string_view contents) {
  fs::create_directories(path.parent_path());
  replaceFile(path, contents);
}

/// NVRTC takes its source from memory, and the file that the lines name is seldom there.
void placeSource(const std::string& name, const std::string& source, std::string& text) {
  const fs::path file = name.empty() ? "default_program" : fs::path(name).filename();
  const auto named = fileEndingIn(text, file.native());
  if (!named || readFile(named->path) == source) return;
  auto start = findInScripts(source);
  if (const auto folder = entryFor("sources", source); !start && folder) {
    start = {*folder / file};
    store(start->file, source);
  }
  if (start) text = withFileMoved(text, named->number, *start);
}

std::vector<std::string> keptTexts(std::string_view cubin) {
  const auto entry = entryFor("ptx", cubin);
  std::vector<std::string> parts = split(entry ? readFile(*entry).value_or("") : "", '\0');
  if (parts.size() < 3) return {};
  if (!parts[1].empty()) placeSource(parts[0], parts[1], parts[2]);
  parts.erase(parts.begin(), parts.begin() + 2);
  return parts;
}

} // namespace

void keepPtx(const ptx::Bytes& cubin, const Compiled& compiled) {
  std::string contents = compiled.name + '\0' + compiled.source;
  for (const std::string& text : compiled.texts) contents += '\0' + text;
  if (const auto entry = entryFor("ptx", ptx::wholeCubin(cubin))) store(*entry, contents);
}

std::vector<std::string> ptxOfCubin(const ptx::Bytes& cubin) {
  const std::string_view whole = ptx::wholeCubin(cubin);
  try {
    if (auto kept = keptTexts(whole); !kept.empty()) return kept;
    if (const auto text = findTritonPtx(whole))
      return {withCallersFromComments(withoutLinesInAssembly(*text))};
  } catch (const std::exception& error) {
    warnOfLostLines(error);
  }
  return ptx::readCubin(cubin).texts;
}

void warnOfLostLines(const std::exception& cause) {
  static std::once_flag once;
  std::call_once(once, [&] {
    logWarning(
        fmt::format("kernels compiled at run time may have no source lines: {}", cause.what()));
  });
}

} // namespace heddle::clients
