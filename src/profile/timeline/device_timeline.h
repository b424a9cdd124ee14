// Lays a program's processes out on the timeline of one GPU model.
#pragma once

#include "profile/timeline/costs.h"
#include "profile/timeline/host_lines.h"
#include "profile/timeline/jobs.h"
#include "report/profile.h"

namespace heddle::profile::timeline {

class DeviceTimeline {
public:
  /// `device` is the model's place among those that were profiled. `measuredOn` is as in the
  /// result.
  DeviceTimeline(const models::Model& model, const FigureTable& figures, size_t device,
                 std::string measuredOn);

  /// Processes take turns on a GPU, so each starts when the earlier ones have left its GPUs.
  /// Within a job, each has GPUs of its own. There are lines for each process.
  void add(const Job& job, std::span<const HostLines> lines);

  /// Says so in the notices if there is no timeline.
  report::DeviceProfile finish(std::vector<std::string>& notices);

private:
  class Process;

  size_t profileOf(uint32_t figures);

  const FigureTable& figures_;
  size_t device_;
  Costs costs_;
  report::DeviceProfile result_;
  uint32_t processes_ = 0;
  bool lacksWaits_ = false;
  std::map<int16_t, double> freeAt_;              ///< By GPU.
  std::unordered_map<uint32_t, size_t> profiles_; ///< By the table's number.
  std::map<std::string, uint64_t> disturbed_; ///< By symbol, the launches that met a counting pass.
};

} // namespace heddle::profile::timeline
