#include "profile/timeline/device_timeline.h"

#include "base/demangle.h"
#include "base/patterns.h"
#include "models/peaks.h"
#include "profile/timeline/ranges.h"
#include "profile/timeline/study.h"
#include "report/units.h"

#include <fmt/core.h>

namespace heddle::profile::timeline {
namespace {

report::DeviceFacts factsOf(const models::Model& model) {
  constexpr double billion = 1e9;
  const models::Peaks peaks = models::peaks(model);
  return {.name = model.name,
          .product = model.product,
          .validated = model.validated,
          .major = model.major,
          .minor = model.minor,
          .multiprocessors = model.multiprocessors,
          .warpsPerMultiprocessor = model.threadsPerMultiprocessor / model.warpSize,
          .banks = model.performance.shared.banks,
          .bankBytes = model.performance.shared.bankBytes,
          .fp32Rate = peaks.fp32 / billion,
          .fp64Rate = peaks.fp64 / billion,
          .fp16Rate = peaks.fp16 / billion,
          .tensorRate = peaks.tensor / billion,
          .dramRate = peaks.dramBytes / billion,
          .l2Rate = model.performance.caches.l2Read};
}

std::set<int16_t> gpusOf(const Job& job) {
  std::set<int16_t> gpus;
  for (const Trace& trace : job)
    for (const Step& step : trace.steps)
      if (step.kind == Kind::Call) gpus.insert(step.gpu);
  return gpus;
}

// Several processes may run the same code. The words are then those for the first.
void addAdvice(std::vector<report::Advice>& list, report::Advice advice, bool sideBySide) {
  const auto same = std::ranges::find_if(list, [&](const report::Advice& other) {
    return other.rule == advice.rule && other.at == advice.at &&
           (!advice.at.file.empty() || other.message == advice.message);
  });
  if (same == list.end())
    list.push_back(std::move(advice));
  else
    same->gainUs =
        sideBySide ? std::max(same->gainUs, advice.gainUs) : same->gainUs + advice.gainUs;
}

} // namespace

/// Adds the records of one process.
class DeviceTimeline::Process {
public:
  Process(DeviceTimeline& timeline, const Trace& trace, const Schedule& schedule)
      : timeline_(timeline), result_(timeline.result_), trace_(trace), schedule_(schedule),
        number_(timeline.processes_++) {
    for (const Step& step : trace.steps)
      if (step.onHost()) threads_.try_emplace(step.thread);
    uint32_t count = 0;
    for (auto& [id, number] : threads_) number = count++;
  }

  void addWork(const HostLines& lines) {
    for (uint32_t index = 0; index < trace_.steps.size(); ++index) {
      const Step& step = trace_.steps[index];
      if (step.kind == Kind::Kernel) {
        const uint32_t figures = trace_.figures[step.detail][timeline_.device_];
        result_.launches.push_back(
            {slotOf(index, step.gpu), timeline_.profileOf(figures), step.measuredUs});
        if (step.metCounting) ++timeline_.disturbed_[timeline_.figures_[figures].symbol];
      } else if (const Movement* movement = trace_.movementOf(step)) {
        addTransfer(index, *movement, lines[lines.numberOf(step)]);
      }
    }
  }

  void addRank() {
    if (!trace_.process.rank) return;
    report::RankRecord rank{.process = number_,
                            .rank = *trace_.process.rank,
                            .waitingUs = waitingUs(trace_, schedule_),
                            .endUs = schedule_.us};
    for (uint32_t index = 0; index < trace_.steps.size(); ++index)
      if (trace_.steps[index].kind == Kind::Kernel)
        rank.kernelUs += schedule_.ends[index] - schedule_.starts[index];
    result_.ranks.push_back(rank);
  }

  void addRanges() {
    for (report::RangeRecord& range : rangesOf(trace_, schedule_)) {
      range.process = number_;
      range.thread = threads_.at(range.thread);
      result_.ranges.push_back(std::move(range));
    }
  }

  void addNames() {
    // The host's faults belong to no stream, and are shown as one.
    std::map<uint64_t, std::string> streams{{0, "managed memory, to the host"}}, threads;
    for (const record::Name& name : trace_.names)
      (name.ofThread ? threads : streams)[name.key] = name.text;
    addNames(streams, streams_, result_.streamNames);
    addNames(threads, threads_, result_.threadNames);
  }

private:
  using Numbers = std::map<uint64_t, uint32_t>;

  report::Slot slotOf(uint32_t index, int16_t gpu) {
    const auto stream = streams_.try_emplace(trace_.steps[index].stream, streams_.size()).first;
    return {number_, static_cast<uint32_t>(gpu), stream->second, schedule_.starts[index],
            schedule_.ends[index] - schedule_.starts[index]};
  }

  void addTransfer(uint32_t index, const Transfer& transfer, const report::CodeLine& at) {
    const Step& step = trace_.steps[index];
    const Side &from = transfer.from, &to = transfer.to;
    result_.transfers.push_back({.slot = slotOf(index, step.onHost() ? from.gpu : step.gpu),
                                 .kind = step.kind == Kind::Fill
                                             ? report::ActivityKind::Memset
                                             : report::copyKind(!from.onHost(), !to.onHost()),
                                 .bytes = transfer.bytes,
                                 .pageable = from.pageable || to.pageable,
                                 .migration = step.kind != Kind::Copy && step.kind != Kind::Fill,
                                 .at = at});
    if (step.measuredUs) result_.transfers.back().slot.us = *step.measuredUs;
  }

  void addNames(const std::map<uint64_t, std::string>& names, const Numbers& numbers,
                std::vector<report::NameRecord>& records) const {
    const auto earlier = std::ssize(records);
    for (const auto& [key, number] : numbers)
      if (const auto name = names.find(key); name != names.end())
        records.push_back({number_, number, name->second});
    std::ranges::sort(records.begin() + earlier, records.end(), {}, &report::NameRecord::number);
  }

  DeviceTimeline& timeline_;
  report::DeviceProfile& result_;
  const Trace& trace_;
  const Schedule& schedule_;
  uint32_t number_;
  Numbers streams_, threads_;
};

DeviceTimeline::DeviceTimeline(const models::Model& model, const FigureTable& figures,
                               size_t device, std::string measuredOn)
    : figures_(figures), device_(device), costs_(model, figures, device),
      result_{.device = factsOf(model), .measuredOn = std::move(measuredOn)} {}

void DeviceTimeline::add(const Job& job, std::span<const HostLines> lines) {
  std::vector<std::vector<Task>> tasks;
  for (const Trace& trace : job) tasks.push_back(costs_.tasksOf(trace));
  std::vector<Schedule> schedules;
  if (job.size() > 1) schedules = simulateTogether(job, tasks);
  const bool apart = schedules.empty();
  lacksWaits_ |= apart && job.size() > 1;

  // Advice is on each process as if it waited for no other.
  std::vector<report::Advice> ofJob;
  for (size_t index = 0; index < job.size(); ++index) {
    Schedule alone = simulate(tasks[index], job[index].after);
    Study study(job[index], lines[index], costs_, std::move(tasks[index]), alone.us);
    for (report::Advice& advice : advise(study))
      addAdvice(ofJob, std::move(advice), job.size() > 1);
    if (apart) schedules.push_back(std::move(alone));
  }
  for (report::Advice& advice : ofJob) addAdvice(result_.advice, std::move(advice), false);

  const std::set<int16_t> gpus = gpusOf(job);
  double startUs = 0;
  for (const int16_t gpu : gpus) startUs = std::max(startUs, freeAt_[gpu]);
  for (size_t index = 0; index < job.size(); ++index) {
    Schedule& schedule = schedules[index];
    for (double& us : schedule.starts) us += startUs;
    for (double& us : schedule.ends) us += startUs;
    schedule.us += startUs;
    for (const int16_t gpu : gpus) freeAt_[gpu] = std::max(freeAt_[gpu], schedule.us);
    result_.us = std::max(result_.us, schedule.us);

    Process process(*this, job[index], schedule);
    process.addWork(lines[index]);
    process.addRank();
    process.addRanges();
    process.addNames();
  }
}

size_t DeviceTimeline::profileOf(uint32_t figures) {
  const auto [known, isNew] = profiles_.try_emplace(figures, result_.profiles.size());
  if (isNew) result_.profiles.push_back(figures_[figures]);
  return known->second;
}

report::DeviceProfile DeviceTimeline::finish(std::vector<std::string>& notices) {
  std::ranges::sort(result_.advice, {}, [](const report::Advice& each) {
    return std::tuple(-each.gainUs, each.at.file, each.at.line, each.rule, each.message);
  });
  if (lacksWaits_ && device_ == 0)
    notices.emplace_back("on the timeline no rank waits for another, as the ranks' calls of MPI "
                         "would deadlock if every collective waited for its participants");
  for (const auto& [symbol, launches] : disturbed_)
    notices.push_back(fmt::format("the time measured for {} of `{}` may be too long, as another "
                                  "stream's kernel was being counted meanwhile",
                                  report::counted(launches, "launch", "launches"),
                                  plainName(demangle(symbol))));
  const auto refused = std::ranges::find_if(
      result_.profiles, [](const report::KernelProfile& each) { return !each.cannotRun.empty(); });
  if (refused == result_.profiles.end()) return std::move(result_);

  notices.push_back(fmt::format("there is no timeline for {}, which could not run {}: {}",
                                result_.device.name, plainName(demangle(refused->symbol)),
                                refused->cannotRun));
  for (report::LaunchRecord& launch : result_.launches) launch.slot.startUs = launch.slot.us = 0;
  return {.device = std::move(result_.device),
          .profiles = std::move(result_.profiles),
          .launches = std::move(result_.launches),
          .hasTimeline = false};
}

} // namespace heddle::profile::timeline
