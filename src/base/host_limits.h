// How much of the host this process may use, with containers' limits taken into account.
#pragma once

#include <cstdint>
#include <filesystem>

namespace heddle {

/// The cores in the affinity mask, or fewer if a cgroup rations CPU time. At least one. `root` is
/// the folder that holds proc/ and sys/. The mask is that of `process`, or else the caller's.
unsigned usableCores(const std::filesystem::path& root = "/", int process = 0);

/// The bytes that can still be touched before the host, or a cgroup, runs out.
uint64_t availableMemory(const std::filesystem::path& root = "/");
/// What the virtual GPUs may take of that. The rest is for the program's own needs.
inline uint64_t lendableMemory() { return availableMemory() / 16 * 15; }

} // namespace heddle
