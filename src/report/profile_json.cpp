// The report that `heddle profile --json` writes. Its fields are listed in docs/profile.md.
#include "report/json_layout.h"
#include "report/profile_figures.h"
#include "report/profile_summary.h"
#include "report/profile_writers.h"
#include "report/source_excerpt.h"

#include <algorithm>
#include <sys/wait.h>

namespace heddle::report {
namespace {

Json toJson(Dim3 extent) { return {extent.x, extent.y, extent.z}; }

/// `file` and `line` are always there, and null if unknown.
void addPlace(Json& object, const CodeLine& at) {
  const bool inSource = at.ptx.empty() && !at.file.empty() && at.line != 0;
  object["file"] = inSource ? Json(at.file) : Json();
  object["line"] = inSource ? Json(at.line) : Json();
  if (inSource && at.column != 0) object["column"] = at.column;
  if (at.ptx.empty()) return;
  object["ptx_line"] = at.line;
  object["instruction"] = at.ptx;
}

Json toJson(const Advice& advice) {
  Json object = {{"rule", advice.rule}};
  addPlace(object, advice.at);
  object["gain_us"] = roundedUs(advice.gainUs);
  object["message"] = advice.message;
  object["fix"] = advice.fix;
  return object;
}

Json toJson(const std::vector<Advice>& advice, double scale = 1) {
  Json list = Json::array();
  for (const Advice& each : advice)
    list.emplace_back(toJson(each))["gain_us"] = roundedUs(each.gainUs * scale);
  return list;
}

Json toJson(const Counters& counters) {
  Json object = Json::object();
  for (const CounterInfo& info : counterTable) object[info.key] = counters[info.counter];
  addFigures(object, figuresOf(counters));
  return object;
}

Json toJson(const DeviceFacts& device) {
  return {{"name", device.name},
          {"product", device.product},
          {"validated", device.validated},
          {"compute_capability", {device.major, device.minor}},
          {"multiprocessors", device.multiprocessors},
          {"fp32_gflops", twoDecimals(device.fp32Rate)},
          {"fp64_gflops", twoDecimals(device.fp64Rate)},
          {"fp16_gflops", twoDecimals(device.fp16Rate)},
          {"tensor_gflops", twoDecimals(device.tensorRate)},
          {"dram_gb_per_s", twoDecimals(device.dramRate)},
          {"l2_gb_per_s", twoDecimals(device.l2Rate)}};
}

void addSlot(Json& object, const Slot& slot, bool isTimed = true) {
  object["process"] = slot.process;
  object["gpu"] = slot.gpu;
  object["stream"] = slot.stream;
  object["start_us"] = isTimed ? Json(roundedUs(slot.startUs)) : Json();
  object["duration_us"] = isTimed ? Json(roundedUs(slot.us)) : Json();
}

Json toJson(const KernelProfile& profile) {
  Json object = {{"grid", toJson(profile.grid)},
                 {"block", toJson(profile.block)},
                 {"shared_bytes", profile.sharedBytes}};
  if (profile.isLibraryCall) object["library_call"] = true;
  if (!profile.cannotRun.empty()) {
    object.update({{"cannot_run", profile.cannotRun},
                   {"predicted_us", nullptr},
                   {"counters", Json::object()},
                   {"advice", Json::array()}});
    return object;
  }
  Json utilisations = Json::object(),
       counters = profile.uncounted.empty() ? toJson(profile.counters) : Json::object();
  for (const Utilisation& part : profile.utilisations)
    utilisations[part.name] = twoDecimals(part.percent);
  addFigures(counters, figuresOf(profile));
  object.update({{"predicted_us", roundedUs(profile.us)},
                 {"launch_cost_us", roundedUs(profile.launchUs)},
                 {"bottleneck", profile.bottleneck},
                 {"utilisations", std::move(utilisations)},
                 {"register_source", nameOf(profile.registers.source)},
                 {"spill_store_bytes", profile.registers.spillStoreBytes},
                 {"spill_load_bytes", profile.registers.spillLoadBytes},
                 {"occupancy_limiter", profile.occupancy.limiter},
                 {"resident_blocks", profile.occupancy.blocks},
                 {"waves", twoDecimals(profile.occupancy.waves)},
                 {"counters", std::move(counters)},
                 {"advice", toJson(profile.advice)},
                 {"notes", profile.notes}});
  if (profile.uncounted.empty()) return object;
  object["uncounted"] = profile.uncounted;
  for (const char* key : {"predicted_us", "launch_cost_us", "bottleneck"}) object[key] = nullptr;
  return object;
}

Json toJson(std::span<const Change> changes) {
  Json object = Json::object();
  for (const auto& [key, before, after] : changes)
    object[key] = {{"before", roundedUs(before)}, {"after", roundedUs(after)}};
  return object;
}

Json toJson(const Regression& regression) {
  constexpr std::array subjects = {"kernel", "transfer", "all-kernels", "all-transfers",
                                   "timeline"};
  Json lines = Json::array();
  for (const WorseLine& line : regression.lines) {
    Json& object = lines.emplace_back(Json::object());
    addPlace(object, line.at);
    object["changes"] = toJson(line.changes);
  }
  return {{"device", regression.device},
          {"subject", subjects[static_cast<size_t>(regression.subject)]},
          {"name", regression.name.empty() ? Json() : Json(regression.name)},
          {"changes", toJson(regression.changes)},
          {"lines", std::move(lines)}};
}

class Writer {
public:
  Writer(const Profile& profile, const std::optional<Comparison>& comparison, bool totalsOnly)
      : totalsOnly_(totalsOnly) {
    const bool exited = WIFEXITED(profile.waitStatus);
    out_.addMembers({{"format", profileFormat},
                     {"version", profileVersion},
                     {"heddle_version", profile.heddleVersion},
                     {"command", profile.command},
                     {"exit_status", exited ? Json(WEXITSTATUS(profile.waitStatus)) : Json()},
                     {"signal", exited ? Json() : Json(WTERMSIG(profile.waitStatus))},
                     {"notices", profile.notices}});
    if (comparison) writeComparison(*comparison);
    writeCounterInfo(profile);
    writeDevice(profile.devices.front());
    out_.openArray("other_devices");
    for (const DeviceProfile& device : std::span(profile.devices).subspan(1)) {
      out_.openObject();
      writeDevice(device);
      out_.close();
    }
    out_.close();
  }

  std::string take() { return out_.finish(); }

private:
  void writeCounterInfo(const Profile& profile) {
    RegisterUse leastSure{.source = RegisterSource::Cubin};
    for (const DeviceProfile& device : profile.devices)
      for (const KernelProfile& kernel : device.profiles)
        if (kernel.cannotRun.empty())
          leastSure.source = std::max(leastSure.source, kernel.registers.source);
    const auto list = [&](const auto& entries) {
      for (const auto& entry : entries)
        out_.add(entry.key, {{"accuracy", nameOf(entry.exactness)}, {"title", entry.title}});
    };
    out_.openObject("counter_info");
    list(counterTable);
    list(figuresOf(Counters()));
    list(figuresOf(leastSure, {}));
    out_.close();
  }

  /// An array, with what `jsonOf` makes of each record on a line.
  void writeList(std::string_view key, const auto& records, const auto& jsonOf) {
    out_.openArray(key);
    for (const auto& record : records) out_.addElement(oneLine(jsonOf(record)));
    out_.close();
  }

  void writeComparison(const Comparison& comparison) {
    out_.openObject("baseline");
    out_.addMembers({{"file", comparison.file},
                     {"tolerance", comparison.tolerance},
                     {"warnings", comparison.warnings},
                     {"notes", comparison.notes}});
    writeList("regressions", comparison.regressions,
              [](const Regression& each) { return toJson(each); });
    out_.close();
  }

  void writeDevice(const DeviceProfile& device) {
    const DeviceSummary summary = summarise(device);
    out_.add("device", toJson(device.device));
    if (!device.measuredOn.empty()) out_.add("measured_on", device.measuredOn);
    out_.add("timeline_us", device.hasTimeline ? Json(roundedUs(device.us)) : Json());
    writeList("advice", summary.advice, [](const RankedAdvice& ranked) {
      Json object = toJson(ranked.advice);
      object["kernel_index"] = ranked.kernel ? Json(*ranked.kernel) : Json();
      return object;
    });
    out_.openArray("kernels");
    for (const KernelSummary& kernel : summary.kernels)
      writeKernel(kernel, !device.measuredOn.empty());
    out_.close();
    out_.openArray("transfer_totals");
    for (const TransferSummary& transfers : summary.transfers) writeTransfers(transfers);
    out_.close();
    if (!device.ranks.empty())
      writeList("ranks", device.ranks, [](const RankRecord& rank) -> Json {
        return {{"rank", rank.rank},
                {"process", rank.process},
                {"kernel_us", roundedUs(rank.kernelUs)},
                {"waiting_us", roundedUs(rank.waitingUs)},
                {"end_us", roundedUs(rank.endUs)}};
      });
    if (totalsOnly_) return;

    writeLaunches(device, summary);
    writeList("transfers", device.transfers, [](const TransferRecord& transfer) {
      Json object = {{"kind", transferName(transfer)},
                     {"bytes", transfer.bytes},
                     {"pageable", transfer.pageable}};
      addSlot(object, transfer.slot);
      addPlace(object, transfer.at);
      return object;
    });
    writeList("ranges", device.ranges, [](const RangeRecord& range) -> Json {
      return {{"name", range.name},
              {"domain", range.domain},
              {"process", range.process},
              {"thread", range.thread},
              {"depth", range.depth},
              {"start_us", roundedUs(range.startUs)},
              {"duration_us", roundedUs(range.us)}};
    });
  }

  Json describe(const CodeLine& at, double us) {
    Json object = Json::object();
    addPlace(object, at);
    if (const std::string_view source = sources_.code(at); !source.empty())
      object["source"] = source;
    object["total_us"] = roundedUs(us);
    return object;
  }

  void writeKernel(const KernelSummary& kernel, bool onGpu) {
    const KernelProfile* main = kernel.heaviest;
    const bool isUncounted = main && !kernel.hasCounters();
    Json totals = isUncounted ? Json::object() : toJson(kernel.counters);
    if (main) addFigures(totals, figuresOf(*main));
    out_.openObject();
    out_.addMembers({{"kernel", kernel.name},
                     {"full_name", kernel.fullName},
                     {"symbol", kernel.symbol},
                     {"count", kernel.launches},
                     {"cannot_run_count", kernel.refusedLaunches},
                     {"total_us", roundedUs(kernel.us)},
                     {"min_us", roundedUs(kernel.minUs)},
                     {"max_us", roundedUs(kernel.maxUs)},
                     {"bottleneck", kernel.hasCounters() ? Json(main->bottleneck) : Json()},
                     {"register_source", main ? Json(nameOf(main->registers.source)) : Json()},
                     {"counters", std::move(totals)},
                     {"notes", kernel.notes}});
    if (onGpu)
      out_.addMembers(
          {{"measured_count", kernel.measuredLaunches},
           {"uncounted_count", kernel.uncountedLaunches},
           {"predicted_us",
            kernel.uncountedLaunches == 0 ? Json(roundedUs(kernel.predictedUs)) : Json()}});
    if (kernel.uncountedLaunches > 0) out_.add("uncounted", kernel.uncounted);
    writeList("lines", kernel.lines, [&](const LineProfile& line) {
      Json object = describe(line.at, line.us);
      Json& counters = object["counters"] = Json::object();
      for (const CounterInfo& info : counterTable)
        if (const uint64_t count = line.counters[info.counter]) counters[info.key] = count;
      return object;
    });
    out_.close();
  }

  void writeTransfers(const TransferSummary& transfers) {
    out_.openObject();
    out_.addMembers({{"kind", transfers.kind},
                     {"count", transfers.count},
                     {"bytes", transfers.bytes},
                     {"total_us", roundedUs(transfers.us)}});
    writeList("lines", transfers.lines, [&](const TransferLine& line) {
      Json object = describe(line.at, line.us);
      object.update({{"count", line.count}, {"bytes", line.bytes}});
      return object;
    });
    out_.close();
  }

  void writeLaunches(const DeviceProfile& device, const DeviceSummary& summary) {
    std::vector<std::string> shared;
    shared.reserve(device.profiles.size());
    const bool onGpu = !device.measuredOn.empty();
    for (const KernelProfile& profile : device.profiles) {
      Json object = toJson(profile);
      if (onGpu) object.erase("advice"); // Its gains follow each launch's own time.
      shared.push_back(oneLine(object));
    }
    out_.openArray("launches");
    for (const LaunchRecord& launch : device.launches) {
      const size_t kernel = summary.kernelOfProfile[launch.profile];
      Json own = {{"kernel", summary.kernels[kernel].name}, {"kernel_index", kernel}};
      addSlot(own, launch.slot, device.hasTimeline);
      if (onGpu) {
        own["measured_us"] = launch.measuredUs ? Json(roundedUs(*launch.measuredUs)) : Json();
        own["advice"] = toJson(device.profiles[launch.profile].advice, device.scaleOf(launch));
      }
      out_.addElement(merged(oneLine(own), shared[launch.profile]));
    }
    out_.close();
  }

  bool totalsOnly_;
  JsonLayout out_;
  SourceFiles sources_;
};

} // namespace

std::string profileJson(const Profile& profile, const std::optional<Comparison>& comparison) {
  return Writer(profile, comparison, false).take();
}

std::string profileTotalsJson(const Profile& profile) {
  return Writer(profile, std::nullopt, true).take();
}

} // namespace heddle::report
