#include "base/host_limits.h"

#include "base/bits.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>
#include <sched.h>
#include <string>
#include <string_view>
#include <unistd.h>
#include <vector>

namespace heddle {
namespace {

using std::filesystem::path;

constexpr uint64_t unlimited = std::numeric_limits<int64_t>::max();

/// Empty at the end of the file, and for "max" and "-1", which both mean that there is no limit.
std::optional<uint64_t> nextNumber(std::istream& in) {
  int64_t value = 0;
  if (!(in >> value) || value < 0) return std::nullopt;
  return value;
}

std::optional<uint64_t> numberIn(const path& file) {
  std::ifstream in(file);
  return nextNumber(in);
}

std::optional<uint64_t> numberAfter(std::string_view key, const path& file) {
  std::ifstream in(file);
  for (std::string word; in >> word;)
    if (word == key) return nextNumber(in);
  return std::nullopt;
}

/// The folders of this process's cgroups and of their ancestors, whose limits bind it too. In a
/// container the deeper ones may not exist, as its own group is mounted at the top.
std::vector<path> cgroupFolders(const path& root, const std::string& controller) {
  std::vector<path> folders;
  std::ifstream in(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(in, id, ':') &&
                                           std::getline(in, controllers, ':') &&
                                           std::getline(in, group);) {
    path folder = root / "sys/fs/cgroup";
    if (!controllers.empty()) { // Version 1 has a tree for each controller.
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      folder /= controller;
    }
    folders.push_back(folder);
    for (const path& part : path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

uint64_t rationedCores(const path& folder) {
  std::ifstream both(folder / "cpu.max");
  const auto quota = both ? nextNumber(both) : numberIn(folder / "cpu.cfs_quota_us");
  if (!quota) return unlimited;
  const auto period = both ? nextNumber(both) : numberIn(folder / "cpu.cfs_period_us");
  return period && *period > 0 ? ceilDiv(*quota, *period) : unlimited;
}

uint64_t coresInAffinityMask(pid_t process) {
  std::array<cpu_set_t, 8> mask{}; // One cpu_set_t holds only 1,024 cores.
  if (sched_getaffinity(process, sizeof mask, mask.data()) != 0)
    return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof mask, mask.data());
}

uint64_t memoryLeftIn(const path& folder) {
  auto limit = numberIn(folder / "memory.max");
  const bool version2 = limit.has_value();
  if (!version2) limit = numberIn(folder / "memory.limit_in_bytes");
  if (!limit || *limit > unlimited / 2) return unlimited;

  uint64_t used =
      numberIn(folder / (version2 ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
  // Cached files count as used, but give way.
  for (const std::string key : {"inactive_file", "active_file"}) {
    const auto cached = numberAfter(version2 ? key : "total_" + key, folder / "memory.stat");
    used -= std::min(used, cached.value_or(0));
  }
  return *limit - std::min(*limit, used);
}

} // namespace

unsigned usableCores(const path& root, int process) {
  uint64_t cores = coresInAffinityMask(process);
  for (const path& folder : cgroupFolders(root, "cpu"))
    cores = std::min(cores, rationedCores(folder));
  return static_cast<unsigned>(std::max<uint64_t>(cores, 1));
}

uint64_t availableMemory(const path& root) {
  const auto kilobytes = numberAfter("MemAvailable:", root / "proc/meminfo");
  uint64_t bytes = kilobytes ? *kilobytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * getpagesize();
  for (const path& folder : cgroupFolders(root, "memory"))
    bytes = std::min(bytes, memoryLeftIn(folder));
  return bytes;
}

} // namespace heddle
