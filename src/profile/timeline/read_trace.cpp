#include "profile/timeline/read_trace.h"

#include "profile/log/encoding.h"
#include "profile/log/log_file.h"
#include "profile/timeline/measurements.h"
#include "profile/timeline/migrations.h"
#include "profile/timeline/order.h"
#include "report/archive.h"
#include "report/units.h"

namespace heddle::profile::timeline {
namespace {

void requireSound(bool condition) {
  if (!condition) report::failAsDamaged();
}

bool isSound(const std::vector<Touch>& touches) {
  return std::ranges::all_of(touches, [](const Touch& each) { return each.start < each.end; });
}

bool isSound(const record::Work& work, size_t devices) {
  if (work.kind == Kind::Kernel) return work.figures.size() == devices;
  if (work.kind == Kind::Event || work.kind == Kind::Foreign) return true;
  return work.kind >= Kind::Copy && work.kind <= Kind::Prefetch && work.transfer &&
         work.touches.size() == (work.kind == Kind::Copy ? 2 : 1) &&
         std::min(work.transfer->from.gpu, work.transfer->to.gpu) >= Side::host;
}

bool isSound(const Reading& reading) {
  constexpr double mostUs = 1e15;
  return -mostUs < reading.startUs && reading.startUs <= reading.endUs &&
         reading.endUs <= reading.countedUs && reading.countedUs < mostUs;
}

class TraceBuilder {
public:
  TraceBuilder(const std::vector<std::string>& devices, bool onGpu, FigureTable& figures,
               std::vector<std::string>& notices)
      : devices_(devices), onGpu_(onGpu), table_(figures), notices_(notices) {}

  /// A log of a real GPU is first read for what comes later than the work that it belongs to.
  void preview(Record& record) {
    if (auto* figures = std::get_if<record::Figures>(&record)) addToTable(*figures);
    if (auto* outcome = std::get_if<record::Outcome>(&record))
      outcomes_[outcome->point] = std::move(*outcome);
  }

  void operator()(record::Process& process) {
    if (process.onGpu != onGpu_)
      fail(ErrorKind::InvalidInput, "it ran {} --gpu", process.onGpu ? "with" : "without");
    if (process.devices != devices_)
      fail(ErrorKind::InvalidInput, "it was profiled for other devices");
    trace_.process = std::move(process);
  }
  void operator()(record::Site& site) { trace_.sites.push_back(std::move(site)); }
  void operator()(record::Figures& figures) {
    if (!onGpu_) addToTable(figures);
  }
  void operator()(record::Outcome& /*outcome*/) {}
  void operator()(record::Notice& notice) { notices_.push_back(std::move(notice.text)); }
  void operator()(record::Name& name) { trace_.names.push_back(std::move(name)); }

  void operator()(record::Call& call) {
    requireSound(call.gpu >= 0);
    Step step{.kind = Kind::Call, .gpu = call.gpu, .thread = call.thread, .call = next()};
    calls_[call.point] = {step.call, call.stream};
    define(call.point, addOnHost(step, {}, {}));
    if (call.stagedBytes == 0) return;
    step.kind = Kind::Staging;
    step.detail = addTransfer({.bytes = call.stagedBytes});
    addOnHost(step, {}, {});
  }

  void operator()(record::Host& host) {
    requireSound(host.kind >= Kind::Wait && host.kind < Kind::Join && isSound(host.touches));
    Step step{.kind = host.kind, .thread = host.thread, .call = next()};
    hasManaged_ |= host.kind == Kind::Manage;
    if (host.kind == Kind::HostUse) step.detail = addTransfer({});
    if (host.kind >= Kind::PushRange && host.kind <= Kind::Await) {
      step.detail = trace_.annotations.size();
      trace_.annotations.push_back({host.range, std::move(host.domain), std::move(host.text)});
    }
    addOnHost(step, stepsAt(host.after), host.touches);
  }

  void operator()(record::Work& work) {
    const std::optional<Reading> reading = complete(work);
    if (work.awaitsOutcome && !reading) {
      ++lostWork_;
      return define(work.point, add({}, stepsAt(work.after), {}));
    }
    const auto call = calls_.find(work.call);
    requireSound(call != calls_.end() && work.site < trace_.sites.size() &&
                 isSound(work, devices_.size()) && isSound(work.touches));
    Step step = trace_.steps[call->second.step];
    step.rank = work.rank;
    step.site = work.site;
    step.stream = call->second.stream;
    std::vector<uint32_t> after = stepsAt(work.after);
    if (work.kind == Kind::Kernel && hasManaged_) {
      step.kind = Kind::Migration;
      step.detail = addTransfer({});
      after = {add(step, after, work.touches)};
    }
    step.kind = work.kind;
    if (work.transfer) step.detail = addTransfer(*work.transfer);
    if (work.kind == Kind::Kernel) step.detail = addFigures(std::move(work.figures));
    if (reading) measurements_.push_back({next(), *reading});
    define(work.point, add(step, after, work.touches));
  }

  void operator()(record::Join& join) {
    calls_.erase(join.point - 1);
    const std::vector<uint32_t> after = stepsAt(join.after);
    define(join.point, after.size() == 1 ? after[0] : add({}, after, {}));
  }

  size_t unfinishedCalls() const { return calls_.size() + lostWork_; }
  Trace take() {
    applyMeasurements(trace_, measurements_);
    return std::move(trace_);
  }

private:
  struct OpenCall {
    uint32_t step;
    uint64_t stream;
  };

  uint32_t next() const { return trace_.steps.size(); }

  void addToTable(record::Figures& figures) {
    figures_.push_back(table_.numberOf(std::move(figures.bytes)));
  }

  std::optional<Reading> complete(record::Work& work) {
    const auto found = outcomes_.extract(work.point);
    if (!found) return {};
    record::Outcome& outcome = found.mapped();
    requireSound(isSound(outcome.reading));
    if (work.kind == Kind::Kernel) {
      work.touches = std::move(outcome.touches);
      work.figures = std::move(outcome.figures);
    }
    return outcome.reading;
  }

  uint32_t add(const Step& step, std::span<const uint32_t> after, std::span<const Touch> touches) {
    trace_.steps.push_back(step);
    trace_.after.add(after);
    trace_.touches.add(touches);
    return next() - 1;
  }

  uint32_t addOnHost(const Step& step, std::vector<uint32_t> after,
                     std::span<const Touch> touches) {
    const auto [last, isFirst] = lastOfThread_.try_emplace(step.thread);
    if (!isFirst) after.push_back(last->second);
    return last->second = add(step, after, touches);
  }

  uint32_t addTransfer(const Transfer& transfer) {
    trace_.transfers.push_back({transfer});
    return trace_.transfers.size() - 1;
  }

  uint32_t addFigures(std::vector<uint32_t> numbers) {
    for (uint32_t& number : numbers) {
      requireSound(number < figures_.size());
      number = figures_[number];
    }
    trace_.figures.add(numbers);
    return trace_.figures.size() - 1;
  }

  void define(Point point, uint32_t step) {
    // Points are given out in order, and only those of queued work are yet to be defined.
    constexpr Point mostAhead = 1 << 26;
    requireSound(point < steps_.size() + mostAhead);
    if (point >= steps_.size()) steps_.resize(point + 1, noStep);
    steps_[point] = step;
  }

  /// Leaves out the points that mean nothing, or whose work was dropped.
  std::vector<uint32_t> stepsAt(const std::vector<Point>& points) const {
    std::vector<uint32_t> steps;
    for (const Point point : points)
      if (point < steps_.size() && steps_[point] != noStep) steps.push_back(steps_[point]);
    return steps;
  }

  const std::vector<std::string>& devices_;
  bool onGpu_;
  FigureTable& table_;
  std::vector<std::string>& notices_;
  Trace trace_;
  bool hasManaged_ = false;
  std::vector<uint32_t> figures_; ///< The table's numbers for the log's.
  std::vector<uint32_t> steps_;   ///< By point.
  std::unordered_map<Point, OpenCall> calls_;
  std::unordered_map<uint32_t, uint32_t> lastOfThread_;
  std::unordered_map<Point, record::Outcome> outcomes_;
  std::vector<Measurement> measurements_;
  size_t lostWork_ = 0;
};

} // namespace

uint32_t FigureTable::numberOf(std::string encoded) {
  if (const auto known = numbers_.find(encoded); known != numbers_.end()) return known->second;
  profiles_.push_back(decodeProfile(encoded));
  return numbers_[std::move(encoded)] = profiles_.size() - 1;
}

Trace readTrace(const std::filesystem::path& file, const std::vector<std::string>& devices,
                bool onGpu, FigureTable& figures, std::vector<std::string>& notices) {
  TraceBuilder builder(devices, onGpu, figures, notices);
  try {
    if (onGpu) readLog(file, [&](Record& record) { builder.preview(record); });
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): the second reading meets it too.
  }
  try {
    readLog(file, [&](Record& record) { std::visit(builder, record); });
    if (builder.unfinishedCalls() > 0)
      notices.push_back(fmt::format(
          fmt::runtime(
              onGpu ? "the profile lacks the work of {}, as that failed or was not seen to end"
                    : "a process ended before the work of {}, which the profile lacks"),
          report::counted(builder.unfinishedCalls(), "call")));
  } catch (const Error& error) {
    notices.push_back(fmt::format("the profile lacks some or all of the process that wrote {}: {}",
                                  file.filename().native(), error.what()));
  }
  Trace trace = builder.take();
  settleOrder(trace);
  findMigrations(trace);
  return trace;
}

} // namespace heddle::profile::timeline
