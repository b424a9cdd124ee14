#include "profile/log/recorder.h"

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/ranks.h"
#include "profile/log/encoding.h"
#include "report/host_stack.h"

#include <cstdlib>
#include <unistd.h>

namespace heddle::profile::timeline {
namespace {

/// Beyond this, some are written again, and the command finds that they are the same.
constexpr size_t mostFiguresRemembered = 1 << 16;

uint32_t callingThread() { return static_cast<uint32_t>(gettid()); }

uint64_t startTicks() {
  // It is the twentieth field after the program's name, which may have spaces.
  const std::string status = readFile("/proc/self/stat").value_or("");
  const auto fields = split(status.substr(std::min(status.size(), status.rfind(')') + 2)), ' ');
  return fields.size() < 20 ? 0 : std::strtoull(fields[19].c_str(), nullptr, 10);
}

/// Reads and writes apart, each in order of address, with those that meet joined.
void tidy(std::vector<Touch>& touches) {
  std::ranges::sort(touches, {},
                    [](const Touch& each) { return std::pair(each.writes, each.start); });
  size_t kept = 0;
  for (const Touch& touch : touches) {
    Touch* last = kept == 0 ? nullptr : &touches[kept - 1];
    if (last != nullptr && last->writes == touch.writes && touch.start <= last->end)
      last->end = std::max(last->end, touch.end);
    else
      touches[kept++] = touch;
  }
  touches.resize(kept);
}

} // namespace

Recorder::Recorder(const ProfileSettings& settings, bool onGpu) : log_(settings.folder) {
  for (const std::string& name : settings.devices) devices_.push_back(&models::findModel(name));
  const uint64_t now = std::chrono::steady_clock::now().time_since_epoch().count();
  record::Process process{startTicks(), static_cast<uint64_t>(getpid()), now, settings.devices,
                          onGpu};
  if (const std::optional<Rank> rank = thisRank()) {
    process.job = rank->job;
    process.rank = rank->number;
  }
  log_.append(std::move(process));
}

Cursor Recorder::call(uint64_t stream, int16_t gpu, uint64_t stagedBytes) {
  const Point point = lastPoint_.fetch_add(2) + 1;
  const std::lock_guard lock(mutex_);
  noteHostUse();
  log_.append(record::Call{point, callingThread(), stream, gpu, stagedBytes});
  return {.call = point, .end = point + 1, .after = {point}};
}

void Recorder::host(record::Host step) {
  step.thread = callingThread();
  const std::lock_guard lock(mutex_);
  noteHostUse();
  log_.append(std::move(step));
}

void Recorder::manage(uint64_t start, uint64_t bytes) {
  hasManaged_ = true;
  const std::lock_guard lock(mutex_);
  log_.append(record::Host{
      .kind = Kind::Manage, .touches = {{start, start + bytes}}, .thread = callingThread()});
  if (view_) view_->watch(start, bytes);
}

void Recorder::free(uint64_t start, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (view_ && view_->watches(start)) {
    noteHostUse();
    if (view_) view_->forget(start);
  }
  log_.append(record::Host{
      .kind = Kind::Free, .touches = {{start, start + bytes}}, .thread = callingThread()});
}

void Recorder::catchUp() {
  const std::lock_guard lock(mutex_);
  noteHostUse();
}

void Recorder::noteHostUse() {
  if (!view_) return;
  try {
    if (std::vector<Touch> used = view_->takeUsed(); !used.empty())
      log_.append(record::Host{
          .kind = Kind::HostUse, .touches = std::move(used), .thread = callingThread()});
  } catch (const Error& error) {
    view_.reset();
    log_.append(record::Notice{fmt::format("the timeline lacks migrations, as the host's use of "
                                           "managed memory cannot be seen ({})",
                                           error.what())});
  }
}

void Recorder::work(Cursor& cursor, record::Work work, const report::HostStack* stack) {
  work.point = newPoint();
  work.call = cursor.call;
  work.rank = cursor.rank;
  work.site = stack != nullptr ? numberOfSite(*stack) : 0;
  work.after = std::exchange(cursor.after, {work.point});
  const std::lock_guard lock(mutex_);
  log_.append(std::move(work));
}

void Recorder::grid(Cursor& cursor, std::span<report::KernelProfile> profiles,
                    std::vector<Touch> touches, const report::HostStack* stack) {
  tidy(touches);
  record::Work kernel{.kind = Kind::Kernel, .touches = std::move(touches)};
  for (report::KernelProfile& profile : profiles)
    kernel.figures.push_back(numberOfFigures(profile));
  work(cursor, std::move(kernel), stack);
}

void Recorder::outcome(Point point, const Reading& reading, report::KernelProfile* profile,
                       std::vector<Touch> touches) {
  tidy(touches);
  record::Outcome outcome{point, reading, std::move(touches)};
  if (profile != nullptr) outcome.figures = {numberOfFigures(*profile)};
  const std::lock_guard lock(mutex_);
  log_.append(std::move(outcome));
}

uint32_t Recorder::numberOfFigures(report::KernelProfile& profile) {
  std::string bytes;
  encode(profile, bytes);
  const std::lock_guard lock(mutex_);
  if (figures_.size() == mostFiguresRemembered) figures_.clear();
  const auto [known, isNew] =
      figures_.try_emplace(std::hash<std::string>()(bytes), figuresWritten_);
  if (isNew) {
    log_.append(record::Figures{std::move(bytes)});
    ++figuresWritten_;
  }
  return known->second;
}

uint32_t Recorder::numberOfSite(const report::HostStack& stack) {
  const uint64_t hash = report::hashOf(stack);
  std::unique_lock lock(mutex_);
  if (const auto known = sites_.find(hash); known != sites_.end()) return known->second;
  lock.unlock();
  record::Site site{stack, report::findModules(stack)};
  lock.lock();
  const auto [known, isNew] = sites_.try_emplace(hash, sites_.size() + 1);
  if (isNew) log_.append(std::move(site));
  return known->second;
}

void Recorder::join(Point point, std::vector<Point> after) {
  const std::lock_guard lock(mutex_);
  log_.append(record::Join{point, std::move(after)});
}

void Recorder::name(record::Name name) {
  const std::lock_guard lock(mutex_);
  log_.append(std::move(name));
}

void Recorder::notice(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (notices_.insert(text).second) log_.append(record::Notice{text});
}

} // namespace heddle::profile::timeline
