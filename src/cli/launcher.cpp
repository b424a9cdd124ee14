#include "cli/launcher.h"

#include "base/error.h"
#include "base/log.h"
#include "base/ranks.h"
#include "base/settings.h"

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

/// mpirun passes on every variable that starts with OMPI_.
constexpr std::string_view carried = "OMPI_HEDDLE_V1_";
constexpr const char* agentVariable = "OMPI_MCA_orte_fork_agent";

/// The names of the variables that start so.
std::vector<std::string> variablesLike(std::string_view prefix) {
  std::vector<std::string> names;
  for (char** each = environ; *each != nullptr; ++each)
    if (const std::string_view entry = *each; entry.starts_with(prefix))
      names.emplace_back(entry.substr(0, entry.find('=')));
  return names;
}

/// Unlike a shell, mpirun looks in its --path first, and in the current folder last.
std::string findAsLauncher(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  for (const std::string& folder : split(environmentValue("OMPI_exec_path"), ':'))
    if (!folder.empty() && isExecutableFile(fs::path(folder) / name))
      return fs::path(folder) / name;
  return !findInPath(name) && isExecutableFile(name) ? "./" + name : name;
}

} // namespace

bool isLauncher(const fs::path& program) {
  const fs::path name = program.stem(); // Debian has mpirun.openmpi too.
  return name == "mpirun" || name == "mpiexec" || name == "orterun";
}

void prepareForLauncher() {
  std::error_code ignored;
  if (environmentValue(sharedFolderVariable).empty() && access(".", W_OK) == 0)
    setenv(sharedFolderVariable, fs::current_path(ignored).c_str(), 1);
}

void instructLauncher(bool realGpu) {
  const std::string heddle = fs::read_symlink("/proc/self/exe");
  if (heddle.find_first_of(" \"$`\\") != std::string::npos)
    return logWarning(fmt::format("mpirun cannot start {} by that path, so only the ranks on this "
                                  "host run on Heddle; write `mpirun ... heddle run COMMAND`",
                                  heddle));
  std::vector<std::string> names = variablesLike("HEDDLE_");
  names.emplace_back("NVTX_INJECTION64_PATH");
  for (const std::string& name : names)
    setenv((std::string(carried) + name).c_str(), environmentValue(name.c_str()).c_str(), 1);
  const std::string users = environmentValue(agentVariable);
  setenv(agentVariable,
         fmt::format("{} run {}-- {}", heddle, realGpu ? "--gpu " : "", users).c_str(), 1);
}

Command adoptLaunchersSettings(Command words) {
  const std::vector<std::string> names = variablesLike(carried);
  const std::optional<Rank> rank = thisRank();
  if (names.empty() || !rank) return words;
  for (const std::string& name : names) {
    if (const std::string value = environmentValue(name.c_str()); !value.empty())
      setenv(name.c_str() + carried.size(), value.c_str(), 0);
    unsetenv(name.c_str());
  }
  for (const char* name : {variable::checkFolder, variable::profileFolder, variable::reportFolder})
    if (const std::string folder = environmentValue(name);
        !folder.empty() && access(folder.c_str(), W_OK) != 0)
      fail(ErrorKind::System,
           "the host of rank {} cannot write in {}, where the ranks' reports are gathered; start "
           "mpirun in a folder that all hosts share, or name one in {}",
           rank->number, folder, sharedFolderVariable);
  if (const auto end = std::ranges::find(words, "--"); words.end() - end > 1)
    end[1] = findAsLauncher(end[1]);
  return words;
}

} // namespace heddle::cli
