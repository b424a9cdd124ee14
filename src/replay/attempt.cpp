#include "replay/attempt.h"

#include "base/cache/limit.h"
#include "base/files.h"
#include "base/settings.h"
#include "base/unseen_process.h"
#include "replay/limits.h"
#include "report/units.h"

#include <fmt/format.h>

namespace heddle::replay {
namespace {

namespace fs = std::filesystem;
using report::FindingKind;

Command commandFor(const fs::path& runner, const fs::path& requestFile, const fs::path& folder) {
  Command command{runner, requestFile, fmt::format("{}={}", variable::checkFolder, folder.native()),
                  fmt::format("{}={}", variable::cacheFolder, cacheFolder().value_or("").native())};
  for (const char* name :
       {variable::tier, variable::threads, variable::jitCpu, cache::limitVariable})
    command.push_back(fmt::format("{}={}", name, environmentValue(name)));
  return command;
}

std::string lastLineOf(const fs::path& file) {
  std::vector<std::string> lines = split(readFile(file).value_or(""), '\n');
  std::erase(lines, "");
  return lines.empty() ? "its replay on the CPU was cut short" : lines.back();
}

bool isWanted(const report::Finding& finding) {
  return finding.kind == FindingKind::RaceShared || finding.kind == FindingKind::RaceGlobal ||
         finding.kind == FindingKind::Barrier;
}

/// Whether the replay has parted from what the GPU did. There a bad access is suppressed, and no
/// allocation is missing.
bool isAstray(const report::Finding& finding) {
  return !isWanted(finding) && finding.rule != "exited-block";
}

std::string excuseFor(const report::Finding& stray, const Recording& recording) {
  if (recording.isPartial)
    return fmt::format("it may use more memory than was kept for its replay ({} raises the limit)",
                       mebibytesVariable);
  if (stray.kind == FindingKind::UseAfterFree)
    return "its replay on the CPU went astray (it used memory that was not kept)";
  return fmt::format("its replay on the CPU went astray ({})", stray.message);
}

} // namespace

Outcome attempt(const fs::path& runner, const fs::path& requestFile, const Recording& recording,
                std::chrono::duration<double> allowed) {
  const TemporaryFolder folder;
  const fs::path output = folder.path() / "output";
  const Ending ending = runUnseen(commandFor(runner, requestFile, folder.path()), output,
                                  std::chrono::ceil<std::chrono::milliseconds>(allowed));
  std::vector<report::ProcessLog> logs = report::readProcessLogs(folder.path());
  if (logs.empty())
    logs.push_back({.problem = "its replay on the CPU could not write its findings"});
  report::ProcessLog& log = logs[0];

  Outcome outcome{.notices = std::move(log.notices), .excuse = log.problem};
  for (report::LoggedFinding& logged : log.findings) {
    if (isAstray(logged.finding)) return {.excuse = excuseFor(logged.finding, recording)};
    logged.addresses = recording.addresses;
    if (isWanted(logged.finding)) outcome.findings.push_back(std::move(logged));
  }
  if (ending == Ending::Failed) return {.excuse = lastLineOf(output)};
  if (ending == Ending::TimedOut)
    outcome.excuse = fmt::format(
        "its replay on the CPU was stopped after {:.3g} s, when {} of {} had ended; it is too "
        "long, or it waits for the host or another stream ({} raises the limit)",
        allowed.count(), report::formatCount(log.endedBlocks),
        report::counted(std::max(log.blocks, recording.grid.volume()), "block"), secondsVariable);
  return outcome;
}

} // namespace heddle::replay
