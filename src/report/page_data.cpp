#include "report/page_data.h"

#include "report/glyphs.h"
#include "report/json_layout.h"
#include "report/page_sources.h"
#include "report/profile_summary.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <sys/wait.h>
#include <unordered_map>

namespace heddle::report {
namespace {

/// Of single launches, on all devices. The sums of each kernel's launches come on top.
constexpr size_t mostLines = 40'000;

/// Further digits would only take room.
double rounded(double value, double scale = 1e3) { return std::round(value * scale) / scale; }

template <class Range, class Pack> Json listOf(const Range& values, const Pack& pack) {
  Json list = Json::array();
  for (const auto& value : values) list.push_back(pack(value));
  return list;
}

Json visibleList(const std::vector<std::string>& texts) {
  return listOf(texts, [](const std::string& text) { return visible(text); });
}

/// By process and number.
Json namesOf(const std::vector<NameRecord>& records) {
  nlohmann::json names = nlohmann::json::object();
  for (const auto& [process, number, name] : records)
    names[fmt::format("{} {}", process, number)] = visible(name);
  return names;
}

/// The indices of `values`, in order of their keys.
template <class T, class Key> std::vector<size_t> orderOf(const std::vector<T>& values, Key key) {
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(key(values[i]), i); });
  return order;
}

/// The launches of a kernel as if they were one. What has no sum is the heaviest's.
KernelProfile totalOf(const KernelSummary& kernel, double launchUs) {
  KernelProfile total = *kernel.heaviest;
  total.us = kernel.us;
  total.launchUs = launchUs;
  total.counters = kernel.counters;
  total.lines = kernel.lines;
  total.advice = kernel.advice;
  total.notes = kernel.notes;
  if (kernel.hasCounters() && kernel.uncountedLaunches > 0)
    total.notes.push_back(uncountedNote(kernel));
  return total;
}

class Packer {
public:
  explicit Packer(const Profile& profile)
      : sources_(profile.folder),
        linesForDevice_(mostLines / std::max<size_t>(profile.devices.size(), 1)) {}

  Json device(const DeviceProfile& profile) {
    const DeviceFacts& facts = profile.device;
    Json packed = {{"name", visible(facts.name)},
                   {"product", visible(facts.product)},
                   {"validated", facts.validated},
                   {"capability", fmt::format("{}.{}", facts.major, facts.minor)},
                   {"multiprocessors", facts.multiprocessors},
                   {"warpsPerMultiprocessor", facts.warpsPerMultiprocessor},
                   {"banks", facts.banks},
                   {"bankBytes", facts.bankBytes},
                   {"fp32Rate", facts.fp32Rate},
                   {"fp64Rate", facts.fp64Rate},
                   {"fp16Rate", facts.fp16Rate},
                   {"tensorRate", facts.tensorRate},
                   {"dramRate", facts.dramRate},
                   {"l2Rate", facts.l2Rate},
                   {"us", rounded(profile.us)},
                   {"hasTimeline", profile.hasTimeline},
                   {"streamNames", namesOf(profile.streamNames)},
                   {"threadNames", namesOf(profile.threadNames)}};
    if (!profile.measuredOn.empty()) packed["measuredOn"] = visible(profile.measuredOn);
    for (const RankRecord& each : profile.ranks)
      packed["ranks"][std::to_string(each.process)] = each.rank;
    addKernels(packed, profile);
    packed["launches"] = listOf(profile.launches, [&](const LaunchRecord& launch) {
      Json fields = slot(launch.slot, launch.profile);
      if (launch.measuredUs) fields.push_back(rounded(*launch.measuredUs));
      return fields;
    });
    packed["transfers"] = listOf(profile.transfers, [&](const TransferRecord& transfer) {
      const size_t kind = share({{"kind", transferName(transfer)},
                                 {"pageable", transfer.pageable},
                                 {"migration", transfer.migration}});
      return slot(transfer.slot, kind, transfer.bytes, place(transfer.at, false));
    });
    packed["ranges"] = listOf(profile.ranges, [&](const RangeRecord& range) {
      const std::string name = range.domain.empty() ? range.name : range.domain + ": " + range.name;
      return Json{text(name),  range.process,          range.thread,
                  range.depth, rounded(range.startUs), rounded(range.us)};
    });
    return packed;
  }

  /// What the devices refer to, so it comes after them.
  void addShared(Json& document) {
    document["noCounters"] = counters({});
    document["pool"] = std::move(pool_);
    document["files"] = listOf(sources_.read(), [](const QuotedFile& file) {
      Json::array_t lines;
      for (const auto& [number, line] : file.lines) lines.push_back({number, line});
      return Json{{"name", file.name}, {"problem", file.problem}, {"lines", std::move(lines)}};
    });
  }

private:
  void addKernels(Json& packed, const DeviceProfile& profile) {
    const DeviceSummary summary = summarise(profile);
    // By symbol, so that a kernel has the same number on every device.
    const std::vector<size_t> order = orderOf(
        summary.kernels, [](const KernelSummary& each) { return std::string_view(each.symbol); });
    std::vector<size_t> numbers(order.size());
    for (size_t number = 0; number < order.size(); ++number) numbers[order[number]] = number;

    std::vector<double> launchUs(order.size());
    for (const LaunchRecord& launch : profile.launches)
      launchUs[summary.kernelOfProfile[launch.profile]] +=
          profile.profiles[launch.profile].launchUs * profile.scaleOf(launch);
    packed["kernels"] = listOf(order, [&](size_t index) {
      const KernelSummary& kernel = summary.kernels[index];
      const bool hasSum = kernel.heaviest && kernel.launches + kernel.refusedLaunches > 1;
      return Json{text(kernel.label), text(kernel.fullName),
                  hasSum ? figures(totalOf(kernel, launchUs[index]), numbers[index], true)
                         : Json()};
    });

    Json::array_t profiles(profile.profiles.size());
    size_t lines = 0;
    for (const size_t index :
         orderOf(profile.profiles, [](const KernelProfile& each) { return -each.us; })) {
      const KernelProfile& each = profile.profiles[index];
      const size_t kernel = summary.kernelOfProfile[index];
      const KernelSummary& all = summary.kernels[kernel];
      const bool isAlone = all.launches + all.refusedLaunches == 1;
      if (!isAlone) lines += each.lines.size();
      profiles[index] = figures(each, numbers[kernel], isAlone || lines <= linesForDevice_);
    }
    packed["profiles"] = std::move(profiles);
    packed["advice"] = listOf(summary.advice, [&](const RankedAdvice& ranked) {
      Json fields = advice(ranked.advice);
      if (ranked.kernel) fields.push_back(numbers[*ranked.kernel]);
      return fields;
    });
  }

  Json figures(const KernelProfile& profile, size_t kernel, bool withLines) {
    const auto extent = [](const Dim3& dim) { return Json{dim.x, dim.y, dim.z}; };
    const RegisterUse& registers = profile.registers;
    const OccupancyProfile& occupancy = profile.occupancy;
    Json block = {{"block", extent(profile.block)},
                  {"sharedBytes", profile.sharedBytes},
                  {"registers", registers.registers},
                  {"registerSource", nameOf(registers.source)},
                  {"spillStoreBytes", registers.spillStoreBytes},
                  {"spillLoadBytes", registers.spillLoadBytes},
                  {"cannotRun", visible(profile.cannotRun)},
                  {"bottleneck", profile.bottleneck},
                  {"notes", visibleList(profile.notes)}};
    if (!profile.uncounted.empty()) block["uncounted"] = visible(profile.uncounted);
    if (profile.isLibraryCall) block["isLibraryCall"] = true;
    const Json limits = {{"blocks", occupancy.blocks},
                         {"warps", occupancy.warps},
                         {"theoretical", rounded(occupancy.theoretical)},
                         {"limiter", occupancy.limiter},
                         {"blocksByWarps", occupancy.blocksByWarps},
                         {"blocksByRegisters", occupancy.blocksByRegisters},
                         {"blocksByShared", occupancy.blocksByShared}};
    Json fields = {kernel,
                   rounded(profile.us),
                   rounded(profile.launchUs),
                   extent(profile.grid),
                   share(block),
                   share(limits),
                   rounded(occupancy.achieved, 10),
                   rounded(occupancy.waves),
                   counters(profile.counters),
                   listOf(profile.utilisations, [&](const Utilisation& part) {
                     return Json{text(part.name), rounded(part.percent, 10)};
                   })};
    if (!withLines) return fields;
    fields.push_back(listOf(profile.advice, [&](const Advice& each) { return advice(each); }));
    fields.push_back(listOf(profile.lines, [&](const LineProfile& each) { return line(each); }));
    return fields;
  }

  Json line(const LineProfile& line) {
    return {place(line.at, true), rounded(line.us, 1e5), counters(line.counters),
            picture(line.global), picture(line.shared)};
  }

  Json advice(const Advice& advice) {
    return {text(advice.rule), place(advice.at, true), text(advice.message), text(advice.fix),
            rounded(advice.gainUs)};
  }

  Json picture(const std::optional<WarpPicture>& warp) {
    if (!warp) return nullptr;
    Json offsets;
    for (size_t lane = 0; lane < warp->offsets.size(); ++lane)
      offsets.push_back(warp->lanes >> lane & 1 ? Json(warp->offsets[lane]) : Json());
    return share({{"writes", warp->writes},
                  {"bytes", warp->bytes},
                  {"offsets", std::move(offsets)},
                  {"cost", warp->cost},
                  {"leastCost", warp->leastCost}});
  }

  /// The number and value of each that is not zero.
  size_t counters(const Counters& counters) {
    Json pairs = Json::array();
    for (size_t index = 0; index < counters.values.size(); ++index)
      if (counters.values[index] != 0) pairs.insert(pairs.end(), {index, counters.values[index]});
    return share(std::move(pairs));
  }

  size_t place(const CodeLine& at, bool quoted) {
    const size_t file = sources_.indexOf(at.file);
    if (quoted && at.ptx.empty() && at.line != 0) sources_.quote(file, at.line);
    return share({file, at.line, visible(at.ptx)});
  }

  template <class... Rest> Json slot(const Slot& slot, Rest... rest) {
    return {share({slot.process, slot.gpu, slot.stream}), rounded(slot.startUs), rounded(slot.us),
            rest...};
  }

  size_t text(const std::string& text) { return share(visible(text)); }

  /// The index of `value` in the pool, which has each value once.
  size_t share(Json value) {
    const auto [known, isNew] = indices_.try_emplace(oneLine(value), pool_.size());
    if (isNew) pool_.push_back(std::move(value));
    return known->second;
  }

  PageSources sources_;
  size_t linesForDevice_;
  Json::array_t pool_;
  std::unordered_map<std::string, size_t> indices_;
};

/// As a shell would take it.
std::string commandLine(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") == std::string::npos) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) line += c == '\'' ? "'\\''" : std::string(1, c);
    line += '\'';
  }
  return visible(line);
}

std::vector<std::string> noticesOf(const Profile& profile) {
  std::vector<std::string> notices;
  if (const int status = profile.waitStatus; WIFSIGNALED(status))
    notices.push_back(fmt::format("the program was ended by signal {}", WTERMSIG(status)));
  else if (WEXITSTATUS(status) != 0)
    notices.push_back(fmt::format("the program exited with status {}", WEXITSTATUS(status)));
  notices.insert(notices.end(), profile.notices.begin(), profile.notices.end());
  return notices;
}

} // namespace

std::string pageData(const Profile& profile) {
  Packer packer(profile);
  Json document = {{"version", 1},
                   {"heddle", profile.heddleVersion},
                   {"command", commandLine(profile.command)},
                   {"notices", visibleList(noticesOf(profile))},
                   {"counters", listOf(counterTable, [](const CounterInfo& info) {
                      return Json{{"key", info.key},
                                  {"title", info.title},
                                  {"exact", info.exactness == Exactness::Exact}};
                    })}};
  document["devices"] =
      listOf(profile.devices, [&](const DeviceProfile& each) { return packer.device(each); });
  packer.addShared(document);
  return oneLine(document);
}

} // namespace heddle::report
