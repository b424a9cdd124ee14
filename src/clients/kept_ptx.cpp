#include "clients/kept_ptx.h"

#include "base/cache/store.h"
#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/process.h"
#include "base/settings.h"
#include "clients/folder.h"
#include "clients/lines.h"
#include "clients/scripts.h"
#include "clients/triton.h"
#include "ptx/cubin.h"

#include <cerrno>
#include <cstring>
#include <fmt/core.h>
#include <mutex>

namespace heddle::clients {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ptxFolder = "ptx", sourcesFolder = "sources";

cache::Store storeOf(std::string_view kind) {
  holdClientsFolder();
  return {cacheFolder(), cache::clients, kind};
}

fs::path keepSource(const fs::path& name, const std::string& source) {
  fs::path copy = storeOf(sourcesFolder).folder() / cache::digest(source) / name;
  if (cache::readOwnFile(copy) != source) replaceFile(copy, source);
  return copy;
}

/// A client's cache may hold cubins whose entries are of the first format: bare, and with no check.
std::string findKept(std::string_view cubin) {
  if (auto entry = storeOf(ptxFolder).find(cubin)) return std::move(*entry);
  const auto root = cacheFolder();
  if (!root) return "";
  return cache::readOwnFile(*root / cache::clients.folder / ptxFolder / cache::digest(cubin))
      .value_or("");
}

/// NVRTC takes its source from memory, and the file that the lines name is seldom there.
void placeSource(const std::string& name, const std::string& source, std::string& text) {
  const fs::path file = name.empty() ? "default_program" : fs::path(name).filename();
  const auto named = fileEndingIn(text, file.native());
  if (!named || readFile(named->path) == source) return;
  auto start = findInScripts(source);
  if (!start && cacheFolder()) start = {keepSource(file, source)};
  if (start) text = withFileMoved(text, named->number, *start);
}

std::vector<std::string> keptTexts(std::string_view cubin) {
  std::vector<std::string> parts = split(findKept(cubin), '\0');
  if (parts.size() < 3) return {};
  if (!parts[1].empty()) placeSource(parts[0], parts[1], parts[2]);
  parts.erase(parts.begin(), parts.begin() + 2);
  return parts;
}

} // namespace

void keepPtx(const ptx::Bytes& cubin, const Compiled& compiled) {
  std::string contents = compiled.name + '\0' + compiled.source;
  for (const std::string& text : compiled.texts) contents += '\0' + text;
  if (cacheFolder() && !storeOf(ptxFolder).keep(ptx::wholeCubin(cubin), contents))
    fail(ErrorKind::System, "cannot write in the cache: {}; set {} to move it",
         std::strerror(errno), variable::cacheFolder);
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
