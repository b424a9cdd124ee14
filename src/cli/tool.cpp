#include "cli/tool.h"

#include "base/log.h"
#include "base/process.h"
#include "cli/installation.h"
#include "cli/progress_line.h"
#include "loader/names.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fmt/core.h>
#include <sys/wait.h>

namespace heddle::cli {

void receiveNvtx(bool realGpu) {
  constexpr const char* variable = "NVTX_INJECTION64_PATH";
  // An enclosing run may have chosen the other of the two.
  const std::string chosen = environmentValue(variable);
  const std::string_view name = loader::fileName(chosen);
  if (!chosen.empty() && name != loader::driverFile && name != loader::passThroughFile) return;
  setenv(variable, installedLibrary(realGpu ? loader::passThroughFile : loader::driverFile).c_str(),
         1);
}

void leaveEnclosingTool(const char* folderVariable, std::string_view tool) {
  if (environmentValue(folderVariable).empty()) return;
  unsetenv(folderVariable);
  logWarning(fmt::format("the enclosing `heddle {}` leaves this command out", tool));
}

bool wasInterrupted(int waitStatus) {
  constexpr std::array interruptions = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  return WIFSIGNALED(waitStatus) && std::ranges::count(interruptions, WTERMSIG(waitStatus)) > 0;
}

bool reportHasColour() { return errorsGoToTerminal() && environmentValue("NO_COLOR").empty(); }

} // namespace heddle::cli
