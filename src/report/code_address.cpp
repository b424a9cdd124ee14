#include "report/code_address.h"

#include "base/files.h"
#include "base/process.h"
#include "report/python_lines.h"

#include <charconv>
#include <link.h>
#include <span>
#include <sys/stat.h>

namespace heddle::report {
namespace {

using Offsets = std::map<uint64_t, std::optional<uint64_t>>;

int noteOffsets(dl_phdr_info* module, size_t, void* wanted) {
  Offsets& offsets = *static_cast<Offsets*>(wanted);
  for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    const uint64_t start = module->dlpi_addr + segment.p_vaddr;
    for (auto& [address, offset] : offsets)
      if (address - start < segment.p_memsz) offset = address - module->dlpi_addr;
  }
  return 0;
}

} // namespace

uint64_t stampOf(const std::string& path) {
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0) return 0;
  constexpr uint64_t billion = 1'000'000'000;
  return (file.st_mtim.tv_sec * billion + file.st_mtim.tv_nsec) * 31 + file.st_size;
}

// Not `dladdr`, which waits while another thread runs a library's constructors, and they may be
// waiting for this one. The paths are the kernel's, since the dynamic linker's can be relative.
std::map<uint64_t, CodeAddress> findModules(const std::vector<uint64_t>& addresses) {
  std::map<uint64_t, CodeAddress> found;
  if (addresses.empty()) return found;
  Offsets offsets;
  for (const uint64_t address : addresses) {
    if (isPythonLine(address))
      found[address] = describePythonLine(address);
    else
      offsets[address];
  }
  dl_iterate_phdr(noteOffsets, &offsets);

  for (const std::string& line : split(readFile("/proc/self/maps").value_or(""), '\n')) {
    const size_t path = line.find('/');
    if (path == std::string::npos) continue;
    uint64_t start = 0, end = 0;
    const char* const dash = std::from_chars(line.data(), &line[path], start, 16).ptr;
    std::from_chars(dash + 1, &line[path], end, 16);
    for (auto at = offsets.lower_bound(start); at != offsets.end() && at->first < end; ++at)
      if (const std::optional<uint64_t> offset = at->second)
        found[at->first] = {line.substr(path), stampOf(line.substr(path)), *offset};
  }
  return found;
}

} // namespace heddle::report
