// The timeline that `heddle profile --trace` writes. A viewer's "process" is one GPU or the host's
// side of one process, on one device model, and its "threads" are streams or the host's threads.
#include "base/stable_sort.h"
#include "report/json_layout.h"
#include "report/profile_figures.h"
#include "report/profile_summary.h"
#include "report/profile_writers.h"

#include <algorithm>
#include <fmt/core.h>

namespace heddle::report {
namespace {

struct Slice {
  /// Whole nanoseconds, so that rounding cannot make neighbours overlap.
  int64_t start = 0, end = 0;
  std::shared_ptr<const std::string> description; ///< An object with the name and the arguments.
  std::optional<double> measuredUs;               ///< A further argument.
};

using Track = std::vector<Slice>;

Slice sliceOf(double startUs, double us, std::shared_ptr<const std::string> description) {
  return {std::llround(startUs * 1000), std::llround((startUs + us) * 1000),
          std::move(description)};
}

std::shared_ptr<const std::string> describe(std::string_view name, std::string_view category,
                                            Json arguments) {
  return std::make_shared<const std::string>(
      oneLine({{"name", name}, {"cat", category}, {"args", std::move(arguments)}}));
}

Json argumentsOf(const KernelProfile& profile, const KernelSummary& kernel) {
  const auto text = [](Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); };
  Json arguments = {
      {"full_name", kernel.fullName}, {"grid", text(profile.grid)}, {"block", text(profile.block)}};
  if (profile.isLibraryCall) arguments = {{"full_name", kernel.fullName}, {"library_call", true}};
  if (!profile.cannotRun.empty()) {
    arguments["cannot_run"] = profile.cannotRun;
    return arguments;
  }
  if (profile.uncounted.empty()) {
    arguments["predicted_us"] = roundedUs(profile.us);
    arguments["bottleneck"] = profile.bottleneck;
    for (const CounterInfo& info : counterTable)
      if (const uint64_t count = profile.counters[info.counter]) arguments[info.key] = count;
    addFigures(arguments, figuresOf(profile.counters));
  } else {
    arguments["uncounted"] = profile.uncounted;
  }
  addFigures(arguments, figuresOf(profile));
  for (const Advice& advice : profile.advice)
    arguments["advice"].push_back(fmt::format("{}: {}", advice.rule, advice.message));
  return arguments;
}

/// Viewers drop a slice that overlaps another in part, so such slices go on further rows. Those
/// that lie within another stay with it if they may `nest`.
std::vector<Track> rowsOf(Track track, bool nest) {
  stableSort(track, std::less(),
             [](const Slice& slice) { return std::pair(slice.start, -slice.end); });
  std::vector<Track> rows;
  std::vector<std::vector<int64_t>> openEnds;
  for (Slice& slice : track) {
    size_t row = 0;
    for (; row < rows.size(); ++row) {
      std::vector<int64_t>& ends = openEnds[row];
      while (!ends.empty() && ends.back() <= slice.start) ends.pop_back();
      if (ends.empty() || ((nest || slice.end == slice.start) && slice.end <= ends.back())) break;
    }
    rows.resize(std::max(rows.size(), row + 1));
    openEnds.resize(rows.size());
    openEnds[row].push_back(slice.end);
    rows[row].push_back(std::move(slice));
  }
  return rows;
}

class Writer {
public:
  explicit Writer(const Profile& profile) {
    out_.add("displayTimeUnit", "ns");
    out_.add(
        "otherData",
        {{"format", "heddle-trace"}, {"version", 1}, {"heddle_version", profile.heddleVersion}});
    out_.openArray("traceEvents");
    for (const DeviceProfile& device : profile.devices)
      if (device.hasTimeline) writeDevice(device);
  }

  std::string take() { return out_.finish(); }

private:
  /// By the program's process, then the GPU (none for the host), then the stream or thread.
  using Groups = std::map<std::pair<uint32_t, std::optional<uint32_t>>, std::map<uint32_t, Track>>;

  static Groups collect(const DeviceProfile& device) {
    Groups groups;
    const auto add = [&](const Slot& slot, std::shared_ptr<const std::string> description,
                         std::optional<double> measuredUs = {}) {
      groups[{slot.process, slot.gpu}][slot.stream]
          .emplace_back(sliceOf(slot.startUs, slot.us, std::move(description)))
          .measuredUs = measuredUs;
    };
    const DeviceSummary summary = summarise(device);
    std::vector<std::shared_ptr<const std::string>> descriptions;
    for (size_t index = 0; index < device.profiles.size(); ++index) {
      const KernelSummary& kernel = summary.kernels[summary.kernelOfProfile[index]];
      descriptions.push_back(
          describe(kernel.label, "kernel", argumentsOf(device.profiles[index], kernel)));
    }
    for (const LaunchRecord& launch : device.launches)
      add(launch.slot, descriptions[launch.profile], launch.measuredUs);
    for (const TransferRecord& transfer : device.transfers) {
      Json arguments = {{"bytes", transfer.bytes}, {"pageable", transfer.pageable}};
      if (!transfer.at.file.empty())
        arguments["line"] = fmt::format("{}:{}", transfer.at.file, transfer.at.line);
      add(transfer.slot, describe(transferName(transfer), "transfer", std::move(arguments)));
    }
    for (const RangeRecord& range : device.ranges)
      groups[{range.process, std::nullopt}][range.thread].push_back(sliceOf(
          range.startUs, range.us,
          describe(range.name, "nvtx",
                   range.domain.empty() ? Json::object() : Json{{"domain", range.domain}})));
    return groups;
  }

  void writeDevice(const DeviceProfile& device) {
    Groups groups = collect(device);
    const bool severalProcesses = !groups.empty() && groups.rbegin()->first.first > 0;
    for (auto& [key, tracks] : groups) {
      const auto& [process, gpu] = key;
      std::string owner = severalProcesses ? fmt::format("process {}, ", process) : "";
      const auto rank = std::ranges::find(device.ranks, process, &RankRecord::process);
      if (rank != device.ranks.end()) owner = fmt::format("rank {}, ", rank->rank);
      // A viewer takes a thread with its process's number for the main one, so no two share one.
      group_ = ++lastNumber_;
      name("process", group_,
           fmt::format("{}: {}{}",
                       device.measuredOn.empty() ? device.device.name : device.measuredOn, owner,
                       gpu ? fmt::format("GPU {}", *gpu) : "host"));
      for (auto& [number, track] : tracks) {
        std::string title = fmt::format("{} {}", gpu ? "stream" : "thread", number);
        for (const NameRecord& given : gpu ? device.streamNames : device.threadNames)
          if (given.process == process && given.number == number) title += ": " + given.name;
        for (const Track& row : rowsOf(std::move(track), !gpu)) writeRow(title, row);
      }
    }
  }

  void name(std::string_view what, uint32_t number, const std::string& text) {
    const auto write = [&](std::string_view field, Json arguments) {
      out_.addElement(oneLine({{"ph", "M"},
                               {"pid", group_},
                               {"tid", number},
                               {"name", fmt::format("{}_{}", what, field)},
                               {"args", std::move(arguments)}}));
    };
    write("name", {{"name", text}});
    write("sort_index", {{"sort_index", number}});
  }

  void writeRow(const std::string& title, const Track& row) {
    name("thread", ++lastNumber_, title);
    const auto us = [](int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; };
    for (const Slice& slice : row) {
      Json event = {{"ph", slice.end > slice.start ? "X" : "i"},
                    {"pid", group_},
                    {"tid", lastNumber_},
                    {"ts", us(slice.start)}};
      if (slice.end > slice.start) event["dur"] = us(slice.end - slice.start);
      std::string text = merged(oneLine(event), *slice.description);
      if (slice.measuredUs) {
        text.pop_back(); // The arguments come last.
        text =
            merged(std::move(text), oneLine({{"measured_us", roundedUs(*slice.measuredUs)}})) + '}';
      }
      out_.addElement(text);
    }
  }

  JsonLayout out_;
  uint32_t lastNumber_ = 0, group_ = 0;
};

} // namespace

std::string profileTrace(const Profile& profile) { return Writer(profile).take(); }

} // namespace heddle::report
