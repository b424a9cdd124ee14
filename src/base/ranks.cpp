#include "base/ranks.h"

#include "base/files.h"
#include "base/host_limits.h"
#include "base/process.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

namespace heddle {
namespace {

bool readNumber(const char* variable, uint32_t& number) {
  const std::string text = environmentValue(variable);
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end;
}

/// mpirun or its daemon: the nearest ancestor that is of no rank. Zero if that cannot be told.
pid_t findLauncher() {
  constexpr std::string_view parentField = "\nPPid:";
  for (pid_t process = getppid(); process > 0;) {
    const auto variables = readFile(fmt::format("/proc/{}/environ", process));
    const auto status = readFile(fmt::format("/proc/{}/status", process));
    if (!variables || !status || status->find(parentField) == std::string::npos) break;
    if (variables->find("OMPI_COMM_WORLD_RANK=") == std::string::npos) return process;
    process = static_cast<pid_t>(
        std::strtol(&(*status)[status->find(parentField) + parentField.size()], nullptr, 10));
  }
  return 0;
}

bool userChoseCores() {
  const std::string mapping = environmentValue("OMPI_MCA_rmaps_base_mapping_policy");
  return std::ranges::count(mapping, '=') > 0 || // As in `--map-by socket:PE=4`.
         std::ranges::any_of(
             std::array{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                        "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_cpus_per_proc",
                        "OMPI_MCA_rmaps_base_cpus_per_rank", "OMPI_MCA_rmaps_rank_file_path",
                        "OMPI_MCA_orte_rankfile"},
             [](const char* name) { return !environmentValue(name).empty(); });
}

} // namespace

std::optional<Rank> thisRank() {
  Rank rank;
  if (!readNumber("OMPI_COMM_WORLD_RANK", rank.number) ||
      !readNumber("OMPI_COMM_WORLD_SIZE", rank.count) ||
      !readNumber("OMPI_COMM_WORLD_LOCAL_RANK", rank.numberOnHost) ||
      !readNumber("OMPI_COMM_WORLD_LOCAL_SIZE", rank.countOnHost) || rank.number >= rank.count ||
      rank.numberOnHost >= rank.countOnHost)
    return std::nullopt;
  // The first has few bits, and comes round again. The second is random.
  rank.job = std::hash<std::string>()(environmentValue("PMIX_NAMESPACE") + ' ' +
                                      environmentValue("OMPI_MCA_orte_precondition_transports"));
  return rank;
}

unsigned shareOfCores() {
  const std::optional<Rank> rank = thisRank();
  if (!rank) return usableCores();
  const unsigned cores = usableCores("/", findLauncher());
  const unsigned spare = rank->numberOnHost < cores % rank->countOnHost ? 1 : 0;
  return std::clamp(cores / rank->countOnHost + spare, 1U, usableCores());
}

void leaveDefaultBinding() {
  if (!thisRank() || environmentValue("OMPI_MCA_orte_bound_at_launch").empty() || userChoseCores())
    return;
  std::array<cpu_set_t, 8> mask{};
  if (sched_getaffinity(findLauncher(), sizeof mask, mask.data()) == 0)
    sched_setaffinity(0, sizeof mask, mask.data());
}

} // namespace heddle
