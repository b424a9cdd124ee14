// Copies that the program could leave out. A copy's bytes are compared with the destination's as it
// runs, so equal bytes are a fact; they count only if an earlier copy explains them.
#include "profile/timeline/range_map.h"
#include "profile/timeline/study.h"
#include "report/units.h"

#include <fmt/core.h>

namespace heddle::profile::timeline {
namespace {

/// The host reads a flag or a count to learn whether it has changed, and then resets it.
constexpr uint64_t mostFlagBytes = 1024;

enum class Waste : uint8_t { Repeated, RoundTrip, Unchanged, Overwritten };

struct Wording {
  std::string_view what, fix;
};

constexpr Wording wordings[] = {
    {"that the GPU still has from an earlier copy",
     "copy the data once, before the loop, and keep it on the GPU"},
    {"back to the GPU just as the host got them from there",
     "leave the data on the GPU between kernels; drop this copy, and the one to the host too "
     "unless the host reads it"},
    {"that the host already has, as no kernel has written them since they were last copied",
     "copy back only what kernels have written"},
    {"that another copy or a memset replaces before anything reads them", "drop this copy"},
};

class Finder {
public:
  explicit Finder(const Trace& trace) : trace_(trace) {
    for (uint32_t index = 0; index < trace.steps.size(); ++index) {
      const Kind kind = trace.steps[index].kind;
      if (kind == Kind::Copy) copy(index);
      if (kind == Kind::Fill) overwrite(index);
      // These can read in ways that leave no touch, such as from constant memory.
      if (kind == Kind::Kernel || kind == Kind::Foreign) unread_.clear();
      // A real GPU's bytes are not compared, so whatever might have written them counts.
      if (trace.mayUseAnyMemory(index)) copied_.clear();
      if (kind != Kind::Kernel && kind != Kind::Free && kind != Kind::Post) continue;
      for (const Touch& touch : trace.touches[index]) {
        if (touch.writes || kind == Kind::Free) copied_.erase(touch.start, touch.end);
        unread_.erase(touch.start, touch.end);
      }
    }
  }

  std::map<uint32_t, Waste> found; ///< By step.

private:
  uint64_t bytesOf(uint32_t index) const {
    return trace_.transfers[trace_.steps[index].detail].bytes;
  }

  void copy(uint32_t index) {
    const Transfer& transfer = trace_.transfers[trace_.steps[index].detail];
    const Touch &from = trace_.touches[index][0], &to = trace_.touches[index][1];
    unread_.erase(from.start, from.end);
    const bool downloads = transfer.to.onHost();
    const Touch& onGpu = downloads ? from : to;
    if (transfer.from.gpu == transfer.to.gpu || transfer.from.managed || transfer.to.managed) {
      overwrite(index);
    } else if (downloads && transfer.bytes <= mostFlagBytes) {
      copied_.erase(onGpu.start, onGpu.end);
    } else if (const auto waste = downloads ? wasteOfDownload(onGpu) : wasteOfUpload(onGpu);
               waste && transfer.changesNothing) {
      found[index] = *waste;
    } else {
      if (!downloads) overwrite(index);
      if (!downloads && to.end - to.start == transfer.bytes)
        unread_.assign(to.start, to.end, index);
      copied_.assign(onGpu.start, onGpu.end, downloads);
    }
  }

  std::optional<Waste> wasteOfDownload(const Touch& range) const {
    if (copied_.bytesIn(range.start, range.end) < range.end - range.start) return {};
    return Waste::Unchanged;
  }

  std::optional<Waste> wasteOfUpload(const Touch& range) const {
    if (!wasteOfDownload(range)) return {};
    bool cameFromGpu = false;
    copied_.forEach(range.start, range.end,
                    [&](bool downloaded, uint64_t) { cameFromGpu |= downloaded; });
    return cameFromGpu ? Waste::RoundTrip : Waste::Repeated;
  }

  void overwrite(uint32_t index) {
    const Touch& range = trace_.touches[index].back();
    const bool whole = range.end - range.start == bytesOf(index); // And not rows with gaps.
    copied_.erase(range.start, range.end);
    unread_.forEach(range.start, range.end, [&](uint32_t upload, uint64_t bytes) {
      if (whole && bytes == bytesOf(upload)) found[upload] = Waste::Overwritten;
    });
    unread_.erase(range.start, range.end);
  }

  const Trace& trace_;
  /// The GPU's bytes that nothing has written since a copy, and whether that was a download.
  RangeMap<bool> copied_;
  RangeMap<uint32_t> unread_; ///< The steps of uploads.
};

} // namespace

void findRedundantTransfers(Study& study) {
  const Finder finder(study.trace);
  std::vector<uint32_t> steps;
  steps.reserve(finder.found.size());
  for (const auto& [step, waste] : finder.found) steps.push_back(step);
  for (const Suspect& suspect : study.suspects(steps)) {
    const auto gainUs = study.attempt([&](std::vector<Task>& tasks) {
      for (const uint32_t step : suspect.steps) study.drop(tasks, step);
    });
    if (!gainUs) continue;
    const Wording& wording = wordings[static_cast<size_t>(finder.found.at(suspect.steps.back()))];
    study.advise("redundant-transfer", suspect.line, *gainUs,
                 fmt::format("{} here {} {} {}",
                             report::counted(suspect.steps.size(), "copy", "copies"),
                             suspect.steps.size() == 1 ? "moves" : "move",
                             report::formatBytes(suspect.bytes), wording.what),
                 std::string(wording.fix));
  }
}

} // namespace heddle::profile::timeline
