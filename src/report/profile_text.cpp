// The summary that `heddle profile` prints.
#include "base/patterns.h"
#include "report/glyphs.h"
#include "report/kernel_details.h"
#include "report/profile_writers.h"
#include "report/units.h"

#include <algorithm>
#include <fmt/core.h>

namespace heddle::report {
namespace {

constexpr size_t briefKernels = 10, briefAdvice = 3, briefNotes = 5;
constexpr size_t devicesInTable = 6, widestName = 60, widestDevice = 10;

std::string percentOf(double part, double whole, int decimals) {
  return fmt::format("{:.{}f}%", whole > 0 ? 100 * part / whole : 0, decimals);
}

std::string quoted(const KernelSummary& kernel) {
  return fmt::format("`{}`", visible(kernel.label, widestName));
}

std::string bottleneckOf(const KernelProfile& profile) {
  const auto part = std::ranges::find(profile.utilisations, profile.bottleneck, &Utilisation::name);
  if (part == profile.utilisations.end()) return profile.bottleneck;
  return fmt::format("{}, {:.0f}% busy", part->name, part->percent);
}

/// On a real GPU, that is the exception.
std::string_view markOfPrediction(const KernelSummary& kernel) {
  if (kernel.measuredLaunches == kernel.launches) return "";
  return kernel.measuredLaunches == 0 ? "(predicted) " : "(partly predicted) ";
}

std::string headingOf(const DeviceProfile& profile) {
  const DeviceFacts& device = profile.device;
  if (!profile.measuredOn.empty())
    return fmt::format("Measured on {}; occupancy, bottlenecks and gains are modelled for {}",
                       visible(profile.measuredOn), visible(device.name));
  return fmt::format("Predicted for {} ({}), a model {}validated on hardware", visible(device.name),
                     visible(device.product), device.validated ? "" : "not ");
}

std::string memoryOf(const TransferSummary& transfers) {
  if (transfers.pageableBytes == 0) return "";
  if (transfers.pageableBytes == transfers.bytes) return "pageable memory";
  return formatBytes(transfers.pageableBytes) + " pageable";
}

std::string describe(const DeviceProfile& device) {
  const std::string launches = counted(device.launches.size(), "launch", "launches");
  if (!device.hasTimeline) return launches + ", with no timeline";
  return fmt::format("{} and {} {} {} from start to end", launches,
                     counted(device.transfers.size(), "transfer"),
                     device.measuredOn.empty() ? "take" : "would take", formatUs(device.us)) +
         (device.measuredOn.empty() ? "" : " with no profiler");
}

class Writer {
public:
  Writer(const Profile& profile, const ProfileView& view)
      : profile_(profile), view_(view), out_(view.colour, profileWidth) {
    for (const DeviceProfile& device : profile.devices) summaries_.push_back(summarise(device));
    for (const KernelSummary& kernel : first().kernels)
      if (isChosen(kernel)) shown_.push_back(&kernel);
    const bool isBrief = !view.details && view.kernels.empty();
    if (isBrief && shown_.size() > briefKernels + 1) shown_.resize(briefKernels);
  }

  std::string write() {
    if (first().kernels.empty() && first().transfers.empty()) {
      writeWarnings();
      out_.paragraph("heddle: warning: ", "nothing was profiled, since no kernel or transfer ran");
      return out_.take();
    }
    out_.append("\n"); // The program's last line may be unfinished.
    out_.paragraph("", headingOf(profile_.devices[0]), style::bold);
    writeTotals();
    writeRanks();
    if (summaries_.size() > 1)
      for (size_t start = 0; start < summaries_.size(); start += devicesInTable)
        writeSideBySide(start, std::min(start + devicesInTable, summaries_.size()));
    out_.append("\n");
    if (view_.details)
      for (const KernelSummary* kernel : shown_) writeDetails(out_, sources_, *kernel, isOnGpu());
    const std::string verdict = writeAdvice();
    writeNotes();
    writeWarnings();
    out_.paragraph("heddle: ", describe(profile_.devices[0]) + "; " + verdict);
    return out_.take();
  }

private:
  const DeviceSummary& first() const { return summaries_[0]; }
  bool isOnGpu() const { return !profile_.devices[0].measuredOn.empty(); }

  bool isChosen(const KernelSummary& kernel) const {
    return view_.kernels.empty() || std::ranges::any_of(view_.kernels, [&](const auto& pattern) {
             return matchesFunction(pattern, kernel.symbol);
           });
  }

  void writeTotals() {
    const double whole = first().kernelUs + first().transferUs;
    std::vector<TableRow> rows;
    const auto add = [&](std::string name, uint64_t calls, double us) -> std::vector<std::string>& {
      rows.push_back(
          {{std::move(name), formatCount(calls), formatUs(us), percentOf(us, whole, 1)}});
      return rows.back().cells;
    };
    if (!first().kernels.empty())
      rows = {{}, {{"kernel", "calls", "time", "share", "occupancy", "bottleneck"}, style::bold}};
    uint64_t otherCalls = 0;
    double otherUs = 0;
    for (const KernelSummary& kernel : first().kernels) {
      if (std::ranges::count(shown_, &kernel) == 0) {
        otherCalls += kernel.launches;
        otherUs += kernel.us;
      } else if (const KernelProfile* main = kernel.heaviest) {
        auto& cells = add(kernel.label, kernel.launches, kernel.us);
        if (isOnGpu()) cells[2].insert(0, markOfPrediction(kernel));
        if (main->isLibraryCall)
          cells.insert(cells.end(), {"library", bottleneckOf(*main)});
        else if (kernel.hasCounters())
          cells.insert(cells.end(),
                       {fmt::format("{:.0f}%", main->occupancy.achieved), bottleneckOf(*main)});
        else
          cells.insert(cells.end(),
                       {fmt::format("<= {:.0f}%", main->occupancy.theoretical), "no counters"});
      } else {
        rows.push_back({{kernel.label, "0", "", "", "", "cannot run"}});
      }
    }
    if (const size_t others = first().kernels.size() - shown_.size())
      add(fmt::format("({})", counted(others, "other")), otherCalls, otherUs);

    if (!first().transfers.empty())
      rows.insert(rows.end(), {{}, {{"transfer", "calls", "time", "share", "size"}, style::bold}});
    for (const TransferSummary& transfers : first().transfers) {
      auto& cells = add(transfers.kind, transfers.count, transfers.us);
      cells.insert(cells.end(), {formatBytes(transfers.bytes), memoryOf(transfers)});
    }
    out_.table(rows, "<>>>><", 0);
  }

  /// Of many, those that wait least and most, since the first hold up the rest.
  void writeRanks() {
    constexpr ptrdiff_t briefRanks = 8;
    std::vector<RankRecord> ranks = profile_.devices[0].ranks;
    if (ranks.size() < 2) return;
    const ptrdiff_t others = view_.details ? 0 : std::ssize(ranks) - briefRanks;
    if (others > 0) {
      std::ranges::sort(ranks, {},
                        [](auto& each) { return std::pair(each.waitingUs, each.process); });
      ranks.erase(ranks.begin() + briefRanks / 2, ranks.end() - briefRanks / 2);
      std::ranges::sort(ranks, {}, &RankRecord::process);
    }
    std::vector<TableRow> rows = {{},
                                  {{"rank", "kernels", "waits in MPI", "ends at"}, style::bold}};
    for (const RankRecord& each : ranks)
      rows.push_back({{std::to_string(each.rank), formatUs(each.kernelUs),
                       isOnGpu() ? "not seen" : formatUs(each.waitingUs), formatUs(each.endUs)}});
    if (others > 0) rows.push_back({{fmt::format("({})", counted(others, "other"))}});
    out_.table(rows, "<>>>", 0);
  }

  void writeSideBySide(size_t start, size_t end) {
    std::vector<TableRow> rows(1);
    const auto add = [&](const std::string& title, const auto& cellOf) {
      std::vector<std::string>& cells = rows.emplace_back(TableRow{{title}}).cells;
      for (size_t index = start; index < end; ++index)
        cells.push_back(cellOf(profile_.devices[index], summaries_[index]));
    };
    // A sum that lacks some launches would pass for a faster one.
    const auto time = [](double us, bool isWhole) { return isWhole ? formatUs(us) : "cannot run"; };

    add("time on", [](auto& device, auto&) { return visible(device.device.name, widestDevice); });
    rows.back().style = style::bold;
    for (const KernelSummary* kernel : shown_) {
      add(kernel->label, [&](auto&, const DeviceSummary& summary) -> std::string {
        const auto same =
            std::ranges::find(summary.kernels, kernel->symbol, &KernelSummary::symbol);
        return same == summary.kernels.end() ? "" : time(same->us, same->refusedLaunches == 0);
      });
    }
    add("(all kernels)",
        [&](auto& device, auto& sum) { return time(sum.kernelUs, device.hasTimeline); });
    add("(all transfers)",
        [&](auto& device, auto& sum) { return time(sum.transferUs, device.hasTimeline); });
    add("(start to end)", [&](auto& device, auto&) { return time(device.us, device.hasTimeline); });
    add("(validated)", [](auto& device, auto&) { return device.device.validated ? "yes" : "no"; });
    out_.table(rows, '<' + std::string(end - start, '>'), 0);
  }

  /// Gives what the last line says of it.
  std::string writeAdvice() {
    size_t count = 0, shown = 0;
    bool showsKernel = false;
    for (const auto& [advice, index] : first().advice) {
      const KernelSummary* kernel = index ? &first().kernels[*index] : nullptr;
      if (kernel ? !isChosen(*kernel) : !view_.kernels.empty()) continue;
      // In a short program, advice on the copies would crowd out all that on the kernels.
      if (++count > briefAdvice && !view_.details && (!kernel || showsKernel)) continue;
      ++shown;
      showsKernel |= kernel != nullptr;
      out_.heading(style::cyan, fmt::format("advice[{}]", advice.rule), advice.message,
                   advice.at.line);
      quote(out_, sources_, advice.at, profile_.folder, style::cyan);
      out_.footnote("gain", fmt::format("about {}, or {} of {}", formatUs(advice.gainUs),
                                        percentOf(advice.gainUs,
                                                  kernel ? kernel->us : profile_.devices[0].us, 0),
                                        kernel ? quoted(*kernel) : "the whole timeline"));
      if (!advice.fix.empty()) out_.footnote("help", advice.fix);
      out_.append("\n");
      if (!kernel && advice.at.file.empty()) lacksHostLines_ = true;
    }
    if (count == 0) return view_.kernels.empty() ? "no advice" : "no advice on the chosen kernels";
    return shown < count ? "--details has more advice" : counted(count, "piece") + " of advice";
  }

  void writeNotes() {
    const auto note = [&](const std::string& text) { out_.paragraph("heddle: note: ", text); };
    std::map<std::string, std::vector<const KernelSummary*>> notes;
    bool lacksLines = false;
    for (const KernelSummary* kernel : shown_) {
      for (const std::string& text : kernel->notes) notes[text].push_back(kernel);
      if (kernel->uncountedLaunches > 0) notes[uncountedNote(*kernel)].push_back(kernel);
      lacksLines |= !kernel->lines.empty() && std::ranges::all_of(kernel->lines, [](auto& line) {
        return !line.at.ptx.empty() || line.at.file.empty();
      });
    }
    size_t count = 0;
    for (const auto& [text, kernels] : notes) {
      if (++count > briefNotes && !view_.details) {
        note("--details has " + counted(notes.size() - briefNotes, "more note"));
        break;
      }
      const size_t others = kernels.size() - 1;
      note(fmt::format("in {}{}: {}", quoted(*kernels[0]),
                       others > 0 ? " and " + counted(others, "other") : "", text));
    }
    if (lacksLines) note("compile with -lineinfo to see the kernels' source lines");
    if (lacksHostLines_) note("compile with -g to see the host's source lines");
  }

  void writeWarnings() {
    const auto warn = [&](const std::string& text) { out_.paragraph("heddle: warning: ", text); };
    std::vector<std::string> notices = profile_.notices;
    for (size_t index = 0; index < summaries_.size(); ++index) {
      for (const KernelSummary& kernel : summaries_[index].kernels) {
        if (kernel.refusedLaunches == 0 || !isChosen(kernel)) continue;
        warn(fmt::format("{} cannot run {} of {}: {}", profile_.devices[index].device.name,
                         counted(kernel.refusedLaunches, "launch", "launches"), quoted(kernel),
                         kernel.cannotRun));
        // The timeline gives the same reason for the first such kernel.
        std::erase_if(notices, [&](auto& notice) { return notice.ends_with(kernel.cannotRun); });
      }
    }
    for (const std::string& pattern : view_.kernels)
      if (std::ranges::none_of(first().kernels, [&](const KernelSummary& kernel) {
            return matchesFunction(pattern, kernel.symbol);
          }))
        warn(fmt::format("--kernel {} matches no kernel that ran", pattern));
    for (const std::string& notice : notices) warn(notice);
    if (profile_.waitStatus != 0)
      warn(failureText(profile_.waitStatus) + ", so this may be only a part of its work");
  }

  const Profile& profile_;
  const ProfileView& view_;
  std::vector<DeviceSummary> summaries_;
  std::vector<const KernelSummary*> shown_; ///< Of the first device.
  TerminalText out_;
  SourceFiles sources_;
  bool lacksHostLines_ = false;
};

} // namespace

std::string profileText(const Profile& profile, const ProfileView& view) {
  return Writer(profile, view).write();
}

} // namespace heddle::report
