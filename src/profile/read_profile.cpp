#include "profile/read_profile.h"

#include "profile/log/log_file.h"
#include "profile/timeline/device_timeline.h"

#include <fmt/core.h>

namespace heddle::profile {
namespace {

using namespace timeline;

/// In the order in which the processes started.
std::vector<Trace> readTraces(const ProfileSettings& settings, bool onGpu, FigureTable& figures,
                              std::vector<std::string>& notices) {
  std::error_code error;
  std::vector<Trace> traces;
  for (const auto& file : report::findLogs(settings.folder, logExtension, error))
    if (Trace trace = readTrace(file, settings.devices, onGpu, figures, notices);
        !trace.steps.empty())
      traces.push_back(std::move(trace));
  if (error)
    notices.push_back(fmt::format("the profile may lack processes, as {} cannot be read: {}",
                                  settings.folder.native(), error.message()));
  std::ranges::sort(traces, {}, [](const Trace& trace) {
    return std::tuple(trace.process.startTicks, trace.process.id, trace.process.loggedAt);
  });
  return traces;
}

} // namespace

report::Profile readProfile(const ProfileSettings& settings, report::PlaceFinder& places,
                            const std::string& gpu) {
  FigureTable figures;
  std::vector<DeviceTimeline> timelines;
  timelines.reserve(settings.devices.size());
  for (const std::string& name : settings.devices)
    timelines.emplace_back(models::findModel(name), figures, timelines.size(), gpu);

  report::Profile profile;
  std::vector<std::string>& notices = profile.notices;
  for (const Job& job : groupIntoJobs(readTraces(settings, !gpu.empty(), figures, notices))) {
    std::vector<HostLines> lines;
    for (const Trace& trace : job) lines.emplace_back(trace, places);
    for (DeviceTimeline& timeline : timelines) timeline.add(job, lines);
  }
  std::ranges::sort(notices);
  notices.erase(std::unique(notices.begin(), notices.end()), notices.end());
  for (DeviceTimeline& timeline : timelines) profile.devices.push_back(timeline.finish(notices));
  return profile;
}

} // namespace heddle::profile
