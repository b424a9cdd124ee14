// `heddle check`.
#include "base/demangle.h"
#include "base/error.h"
#include "base/input_limits.h"
#include "base/log.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/gathering.h"
#include "cli/job.h"
#include "cli/outputs.h"
#include "cli/progress_line.h"
#include "cli/replays.h"
#include "cli/symboliser.h"
#include "cli/tool.h"
#include "clients/caches.h"
#include "loader/names.h"
#include "report/check_writers.h"
#include "report/terms.h"
#include "report/units.h"

#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>
#include <sys/wait.h>

namespace heddle::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using report::Severity;

std::optional<std::string> joined(const std::vector<std::string>& values, const char* flag,
                                  std::string_view separator) {
  if (values.empty()) return std::nullopt;
  if (std::ranges::count(values, "") > 0) fail(ErrorKind::InvalidInput, "{} needs a value", flag);
  return fmt::to_string(fmt::join(values, separator));
}

std::vector<report::Suppression> readSuppressions(const std::vector<std::string>& files) {
  std::vector<report::Suppression> all;
  for (const std::string& file : files) {
    const std::string text = readInput(file, "the suppressions in", limit::suppressionBytes);
    std::ranges::move(report::parseSuppressions(text, file), std::back_inserter(all));
  }
  return all;
}

/// Reads what the command's processes have found, while they run and afterwards.
class Monitor {
public:
  Monitor(const report::CheckedRun& run, std::vector<report::Suppression> suppressions)
      : run_(run), suppressions_(std::move(suppressions)),
        finder_([this](const report::CodeAddress& at) { return symboliser_.framesAt(at); }) {}

  /// A Watcher. Looking early also reads a program's lines before a script can rebuild it.
  std::chrono::milliseconds look(bool ended) {
    if (ended) {
      progress_.hide();
      return {};
    }
    const Clock::time_point now = Clock::now();
    const report::CheckReport found = read();
    if (now - start_ > 10s) announce(found);
    if (now - start_ > 2s) showProgress(found, now);
    // However many files there are, reading them takes a small part of one core.
    return std::max(250ms, std::chrono::ceil<std::chrono::milliseconds>(20 * (Clock::now() - now)));
  }

  report::CheckReport read() {
    logs_ = report::readProcessLogs(run_.settings.folder);
    report::CheckReport found = mergeFindings(logs_, run_.settings, suppressions_, finder_);
    std::ranges::copy(symboliser_.problems(), std::back_inserter(found.notices));
    return found;
  }

private:
  void announce(const report::CheckReport& found) {
    for (const report::Diagnostic& diagnostic : found.diagnostics)
      if (!diagnostic.isClaimed && announced_.insert(diagnostic.key()).second)
        logNote("found so far: " + briefText(diagnostic, run_));
  }

  void showProgress(const report::CheckReport& found, Clock::time_point now) {
    const auto latest = std::ranges::max_element(logs_, {}, &report::ProcessLog::startTime);
    if (latest == logs_.end() || latest->kernel.empty()) return;
    const Clock::time_point launched{Clock::duration(latest->startTime)};
    if (latest->endedBlocks == latest->blocks && now - launched > 2s) return progress_.hide();
    // A real GPU does not say how far it has got.
    const std::string block =
        run_.gpu ? ""
                 : fmt::format(", block {} of {}", report::formatCount(latest->endedBlocks),
                               report::formatCount(latest->blocks));
    progress_.show(fmt::format(
        "heddle: {} s, {} so far; launch {}{} in {}", (now - start_) / 1s,
        report::counted(found.count(Severity::Error), "error"),
        report::formatCount(found.launches + found.skippedLaunches + found.uncheckedLaunches),
        block, plainName(demangle(latest->kernel))));
  }

  const report::CheckedRun& run_;
  std::vector<report::Suppression> suppressions_;
  Symboliser symboliser_;
  report::PlaceFinder finder_;
  std::vector<report::ProcessLog> logs_;
  Clock::time_point start_ = Clock::now();
  std::set<report::Diagnostic::Key> announced_;
  ProgressLine progress_;
};

/// The wait status to end with. Temporary files are gone by the time that this returns.
int check(const CheckOptions& options) {
  std::vector<report::Suppression> suppressions = readSuppressions(options.suppressions);
  leaveEnclosingTool(variable::profileFolder, "profile");
  const Job job(options.run,
                {{"--only", variable::checkOnly, joined(options.only, "--only", ",")},
                 {"--kernel", variable::checkKernels, joined(options.kernels, "--kernel", "\n")}},
                true);
  Gathering gathering(variable::checkFolder, {options.json, options.sarif});
  if (!options.run.gpu) receiveNvtx();
  // PyTorch's pool would hide the bounds of tensors, and here it saves no time.
  if (!options.run.gpu) setenv("PYTORCH_NO_CUDA_MEMORY_CACHING", "1", 0);
  if (options.run.gpu) clients::separateCaches(true);
  const Settings settings = Settings::fromEnvironment();
  std::error_code ignored;
  report::CheckedRun run{.heddleVersion = HEDDLE_VERSION,
                         .command = options.run.command,
                         .folder = std::filesystem::current_path(ignored),
                         .settings = settings.check.value_or(CheckSettings()),
                         .shuffle = settings.shuffle};
  run.settings.folder = gathering.all();
  if (options.run.gpu) run.gpu = job.device().description;

  std::vector<std::string> inputs = job.inputs(options.run);
  std::ranges::copy(options.suppressions, std::back_inserter(inputs));
  report::CheckReport found;
  Outputs outputs({{options.json, [&] { return checkJson(found, run); }},
                   {options.sarif, [&] { return checkSarif(found, run); }}},
                  std::move(inputs));
  report::leaveTerms(gathering.own(), {run.folder, options.failOnWarnings, suppressions});
  Monitor monitor(run, std::move(suppressions));
  Replays replays(options.run.gpu, gathering.own());
  run.waitStatus = job.supervise([&](bool ended) {
    replays.attend();
    return gathering.leads() ? monitor.look(ended) : 250ms;
  });
  run.waitStatus = replays.finish(run.waitStatus);
  if (!gathering.reports(run.waitStatus)) return run.waitStatus;
  run.waitStatus = gathering.waitStatus(run.waitStatus);

  found = monitor.read();
  std::ranges::copy(gathering.notices(), std::back_inserter(found.notices));
  const bool written = outputs.write();
  writeToStderr(checkText(found, run, reportHasColour()));

  if (wasInterrupted(run.waitStatus)) return run.waitStatus;
  if (!written) return W_EXITCODE(loader::failureStatus, 0);
  if (found.fails(options.failOnWarnings)) return W_EXITCODE(findingsStatus, 0);
  return found.complete ? run.waitStatus : W_EXITCODE(loader::failureStatus, 0);
}

} // namespace

int execute(const CheckOptions& options) { return endLike(check(options)); }

} // namespace heddle::cli
