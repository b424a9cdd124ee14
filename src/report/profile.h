// What `heddle profile` has to say about a whole program, as data. Times are in microseconds, from
// the start of the timeline.
#pragma once

#include "report/activity.h"
#include "report/kernel_profile.h"

namespace heddle::report {

/// What a report needs to know of a GPU model.
struct DeviceFacts {
  std::string name, product;
  bool validated = false; ///< Whether its predictions were compared with the hardware.
  uint32_t major = 0, minor = 0;
  uint32_t multiprocessors = 0, warpsPerMultiprocessor = 0;
  uint32_t banks = 0, bankBytes = 0;
  /// Peaks, in 10^9 operations or bytes a second. Zero if it has no such part.
  double fp32Rate = 0, fp64Rate = 0, fp16Rate = 0, tensorRate = 0, dramRate = 0, l2Rate = 0;
};

/// When and where something runs.
struct Slot {
  uint32_t process = 0; ///< Processes and their streams count from 0, in order of first use.
  uint32_t gpu = 0, stream = 0;
  double startUs = 0, us = 0;
};

struct LaunchRecord {
  Slot slot;
  size_t profile = 0; ///< In `DeviceProfile::profiles`.
  /// Of the unmodified kernel on a real GPU. Where there is one, it is the launch's time.
  std::optional<double> measuredUs;
};

struct TransferRecord {
  Slot slot;
  ActivityKind kind = ActivityKind::CopyHostToDevice;
  uint64_t bytes = 0;
  bool pageable = false;
  bool migration = false; ///< Of managed memory, on demand or by a prefetch.
  CodeLine at;            ///< The host's call.
};

/// An NVTX range. A mark takes no time.
struct RangeRecord {
  std::string name;
  uint32_t process = 0, thread = 0, depth = 0;
  double startUs = 0, us = 0;
  std::string domain; ///< Empty for the default one.
};

/// What the program called a stream or a thread, through NVTX.
struct NameRecord {
  uint32_t process = 0, number = 0;
  std::string name;
};

/// A process of an MPI job.
struct RankRecord {
  uint32_t process = 0, rank = 0;
  double kernelUs = 0, waitingUs = 0; ///< The second is for other ranks.
  double endUs = 0;
};

/// The program on one GPU model.
struct DeviceProfile {
  DeviceFacts device;
  std::vector<KernelProfile> profiles; ///< Launches that are the same in every figure share one.
  std::vector<LaunchRecord> launches;  ///< In the order of the calls, the same on every device.
  std::vector<TransferRecord> transfers;
  std::vector<RangeRecord> ranges;
  std::vector<Advice> advice; ///< On the host's code, the greatest gain first.
  double us = 0;              ///< The end of the timeline.
  std::vector<NameRecord> streamNames, threadNames;
  /// False if this GPU could not run some launch. Every time is then zero, and there is nothing
  /// but `profiles` and `launches`. A notice says so.
  bool hasTimeline = true;
  /// The real GPU on which the work was timed. Empty if every time is predicted.
  std::string measuredOn;
  std::vector<RankRecord> ranks;

  double usOf(const LaunchRecord& launch) const {
    return launch.measuredUs.value_or(profiles[launch.profile].us);
  }
  /// What makes the model's gains, and its times of lines, parts of the launch's time.
  double scaleOf(const LaunchRecord& launch) const {
    const double predictedUs = profiles[launch.profile].us;
    return predictedUs > 0 ? usOf(launch) / predictedUs : 1;
  }
};

struct Profile {
  std::string heddleVersion;
  std::vector<std::string> command;
  std::filesystem::path folder; ///< Where the command ran.
  int waitStatus = 0;
  std::vector<DeviceProfile> devices; ///< In the order of `--device`. The program saw the first.
  std::vector<std::string> notices;   ///< What went unprofiled, and why.
};

} // namespace heddle::report
