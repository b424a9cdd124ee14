// `heddle profile`.
#include "base/error.h"
#include "base/log.h"
#include "calibrate/card_model.h"
#include "cli/baseline_check.h"
#include "cli/commands.h"
#include "cli/gathering.h"
#include "cli/job.h"
#include "cli/outputs.h"
#include "cli/progress_line.h"
#include "cli/symboliser.h"
#include "cli/tool.h"
#include "clients/caches.h"
#include "loader/names.h"
#include "models/model.h"
#include "profile/read_profile.h"
#include "report/profile_html.h"
#include "report/profile_writers.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <sys/wait.h>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

bool isFile(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

void refuseWhatCannotBeProfiled(const RunOptions& options) {
  if (options.gpu && options.summary)
    fail(ErrorKind::Unsupported, "--summary would time the counting of kernels too; leave it out, "
                                 "as the report of `heddle profile --gpu` has their own times");
  if (options.shuffle || !environmentValue(variable::shuffle).empty())
    fail(ErrorKind::Unsupported,
         "`heddle profile` models caches with blocks in a GPU's order; leave out --shuffle and {}",
         variable::shuffle);
}

/// In a form that means the same in any folder.
std::vector<std::string> chosenDevices(const std::optional<std::string>& flag) {
  std::string list = flag.value_or(environmentValue(variable::profileDevices));
  if (!flag && list.empty()) list = Settings::fromEnvironment().device;
  std::vector<std::string> devices =
      isFile(list) ? std::vector{list} : split(list, flag ? ',' : '\n');
  std::set<std::string> names;
  for (std::string& device : devices) {
    if (device.empty())
      fail(ErrorKind::InvalidInput, "--device takes models with commas between, as in h100,a100");
    const models::Model& model = models::findModel(device);
    if (!names.insert(model.name).second)
      fail(ErrorKind::InvalidInput, "--device has two models that are called {}", model.name);
    device = model.locator;
  }
  return devices;
}

/// The model that stands for the real GPU, in the figures that cannot be counted or measured.
std::vector<std::string> modelOfCard(const std::optional<std::string>& flag) {
  std::vector<std::string> chosen = flag ? chosenDevices(flag) : std::vector<std::string>();
  if (chosen.size() > 1)
    fail(ErrorKind::Unsupported,
         "with --gpu, --device takes the one model that stands for the card; leave out --gpu to "
         "compare {}",
         *flag);
  const calibrate::Card& card = realCard();
  const models::Model& nearest = calibrate::nearestModel(card);
  if (!flag) return {nearest.locator};
  const models::Model& model = models::findModel(chosen[0]);
  if (model.target() != card.target() && model.target() != nearest.target())
    fail(ErrorKind::Unsupported,
         "--device {} is sm_{}, and so cannot stand for the {} that --gpu measures, which is "
         "sm_{}; leave out --device, or leave out --gpu to predict for {}",
         model.name, model.target(), card.name, card.target(), model.name);
  return chosen;
}

/// Gives the options for the job, in which the program sees one device.
RunOptions exportDevices(RunOptions options, const std::vector<std::string>& devices) {
  const std::string list = fmt::to_string(fmt::join(devices, "\n"));
  // One report cannot hold processes that were profiled for different GPUs, or in different ways.
  if (list != environmentValue(variable::profileDevices) ||
      options.gpu == environmentValue(variable::gpu).empty())
    leaveEnclosingTool(variable::profileFolder, "profile");
  setenv(variable::profileDevices, list.c_str(), 1);
  options.device = options.gpu ? std::nullopt : std::optional(devices[0]);
  return options;
}

int superviseWithProgress(const Job& job) {
  ProgressLine progress;
  const auto start = std::chrono::steady_clock::now();
  return job.supervise([&](bool ended) {
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    if (ended)
      progress.hide();
    else if (seconds >= 2)
      progress.show(
          fmt::format("heddle: profiling for {} s; Ctrl-C reports what has run", seconds));
    return 500ms;
  });
}

report::Profile readProfile(const ProfileSettings& settings, const std::string& gpu) {
  Symboliser symboliser;
  report::PlaceFinder finder(
      [&](const report::CodeAddress& at) { return symboliser.framesAt(at); });
  report::Profile profile = profile::readProfile(settings, finder, gpu);
  std::ranges::copy(symboliser.problems(), std::back_inserter(profile.notices));
  return profile;
}

/// The wait status to end with. Temporary files are gone by the time that this returns.
int profileCommand(const ProfileOptions& options) {
  refuseWhatCannotBeProfiled(options.run);
  if (std::ranges::count(options.kernels, "") > 0)
    fail(ErrorKind::InvalidInput, "--kernel needs a value");
  const std::vector<std::string> devices =
      options.run.gpu ? modelOfCard(options.run.device) : chosenDevices(options.run.device);
  const std::optional<BaselineCheck> baseline = BaselineCheck::of(options, devices);
  leaveEnclosingTool(variable::checkFolder, "check");
  const Job job(exportDevices(options.run, devices), {}, true);
  Gathering gathering(variable::profileFolder, {options.json, options.html, options.trace});
  receiveNvtx(options.run.gpu);
  if (options.run.gpu) clients::separateCaches(true);

  report::Profile profile;
  std::optional<report::Comparison> comparison;
  std::vector<std::string> inputs = job.inputs(options.run);
  std::ranges::copy_if(devices, std::back_inserter(inputs),
                       [](const fs::path& device) { return device.is_absolute(); });
  if (options.baseline) inputs.push_back(*options.baseline);
  Outputs outputs({{options.json, [&] { return profileJson(profile, comparison); }},
                   {options.html, [&] { return profileHtml(profile); }},
                   {options.trace, [&] { return profileTrace(profile); }}},
                  std::move(inputs));
  const int ownStatus = superviseWithProgress(job);
  if (!gathering.reports(ownStatus)) return ownStatus;
  const int waitStatus = gathering.waitStatus(ownStatus);

  profile = readProfile({gathering.all(), devices}, options.run.gpu ? realCard().name : "");
  std::ranges::copy(gathering.notices(), std::back_inserter(profile.notices));
  profile.heddleVersion = HEDDLE_VERSION;
  profile.command = options.run.command;
  std::error_code ignored;
  profile.folder = fs::current_path(ignored);
  profile.waitStatus = waitStatus;
  const std::string obstacle = baseline ? baseline->obstacle(profile) : "";
  if (baseline && obstacle.empty()) comparison = baseline->compare(profile);

  const bool written = outputs.write(), colour = reportHasColour();
  writeToStderr(profileText(profile, {options.kernels, options.details, colour}));
  if (comparison) writeToStderr(comparisonText(*comparison, profile.folder, colour));
  if (!obstacle.empty()) logError(obstacle);

  if (waitStatus != 0) return waitStatus;
  if (!written || !obstacle.empty()) return W_EXITCODE(loader::failureStatus, 0);
  return W_EXITCODE(comparison && !comparison->regressions.empty() ? findingsStatus : 0, 0);
}

} // namespace

int execute(const ProfileOptions& options) { return endLike(profileCommand(options)); }

} // namespace heddle::cli
