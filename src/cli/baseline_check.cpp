#include "cli/baseline_check.h"

#include "base/error.h"
#include "base/files.h"
#include "base/input_limits.h"
#include "models/model.h"
#include "report/profile_writers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace heddle::cli {
namespace {

constexpr double usualTolerance = 5;

double parseTolerance(const std::string& given) {
  std::string_view text = given;
  if (text.ends_with('%')) text.remove_suffix(1);
  double percent = -1;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (parsed.ptr != text.data() + text.size() || !std::isfinite(percent) || percent < 0)
    fail(ErrorKind::InvalidInput, "--tolerance is '{}'; it takes a percentage, such as 2.5 or 0",
         given);
  return percent;
}

} // namespace

std::optional<BaselineCheck> BaselineCheck::of(const ProfileOptions& options,
                                               const std::vector<std::string>& devices) {
  if (!options.baseline) {
    if (options.tolerance) fail(ErrorKind::InvalidInput, "--tolerance needs --baseline FILE");
    return std::nullopt;
  }
  BaselineCheck check;
  check.file_ = *options.baseline;
  check.tolerance_ = options.tolerance ? parseTolerance(*options.tolerance) : usualTolerance;
  const std::string text = readInput(check.file_, "the baseline", limit::baselineBytes);
  check.baseline_ = report::parseBaseline(text, check.file_);

  std::vector<std::string> names;
  names.reserve(check.baseline_.devices.size());
  for (const report::BaselineDevice& device : check.baseline_.devices) names.push_back(device.name);
  if (std::ranges::none_of(devices, [&](const std::string& device) {
        return std::ranges::count(names, models::findModel(device).name) > 0;
      }))
    fail(ErrorKind::InvalidInput,
         "the baseline {0} has no figures for {1}; use --device {2}, or make a baseline for {1}",
         check.file_, models::findModel(devices[0]).name, fmt::join(names, ","));
  return check;
}

std::string BaselineCheck::obstacle(const report::Profile& profile) const {
  const auto because = [&](std::string_view reason) {
    return fmt::format("nothing was compared with {}, since {}", file_, reason);
  };
  if (profile.waitStatus != 0) return because("the command failed");
  const report::DeviceProfile& now = profile.devices[0];
  if (now.launches.empty() && (now.transfers.empty() || !baseline_.devices[0].kernels.empty()))
    return because("no kernel ran");
  return "";
}

report::Comparison BaselineCheck::compare(const report::Profile& profile) const {
  // Through the same writer and reader, so that equal runs have equal figures.
  const report::Baseline now = report::parseBaseline(profileTotalsJson(profile), "of this run");
  return report::compare(baseline_, now, file_, tolerance_);
}

} // namespace heddle::cli
