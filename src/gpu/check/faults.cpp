#include "gpu/check/faults.h"

#include "base/demangle.h"
#include "base/patterns.h"
#include "check/host/lifetimes.h"
#include "gpu/real_driver.h"
#include "report/host_stack.h"

#include <algorithm>
#include <fmt/format.h>

namespace heddle::gpu {
namespace {

struct Cause {
  CUresult result;
  std::string_view rule, predicate;
};

constexpr Cause causes[] = {
    {CUDA_ERROR_ASSERT, "assertion", "fails an assertion"},
    {CUDA_ERROR_ILLEGAL_ADDRESS, "illegal-address", "uses an illegal address"},
    {CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned-address", "uses a misaligned address"},
    {CUDA_ERROR_INVALID_ADDRESS_SPACE, "wrong-space", "uses an address in the wrong space"},
    {CUDA_ERROR_HARDWARE_STACK_ERROR, "stack", "overflows or damages its stack"},
    {CUDA_ERROR_ILLEGAL_INSTRUCTION, "illegal-instruction", "runs an illegal instruction"},
    {CUDA_ERROR_INVALID_PC, "bad-call", "jumps to where there is no code"},
    {CUDA_ERROR_LAUNCH_TIMEOUT, "timeout", "runs for longer than the GPU allows"},
    {CUDA_ERROR_LAUNCH_FAILED, "trap", "traps, or fails in some other way"},
};

const Cause* causeOf(CUresult result) {
  const Cause* cause = std::ranges::find(causes, result, &Cause::result);
  return cause == std::end(causes) ? nullptr : cause;
}

} // namespace

bool isFault(CUresult result) { return causeOf(result) != nullptr; }

// Unwinding is slow, so the call that is kept is the first of a run of launches.
void Faults::launched(const Launch& launch, Progress::Ticket ticket, bool isProbed) {
  Suspect& suspect = suspects_[launch.function];
  if (!suspect.kernel || progress_.hasEnded(suspect.ticket)) {
    suspect.kernel = Kernel::of(launch);
    suspect.call = report::captureStack();
  }
  suspect.ticket = ticket;
  suspect.isProbed = isProbed;
}

void Faults::refused(CUresult result) {
  if (!checker_.settings.memory) return;
  const report::HostStack call = report::captureStack();
  checker_.findings.report({"failed-launch", {report::hashOf(call)}}, [&] {
    return report::Finding{.kind = report::FindingKind::Api,
                           .severity = report::Severity::Warning,
                           .message = fmt::format("a kernel launch fails with {}", nameOf(result)),
                           .locations = {check::onHost(call, "the kernel did not run")},
                           .help = "correct the launch, and test cudaGetLastError() after each"};
  });
}

void Faults::failed(CUresult result) {
  const Cause* cause = causeOf(result);
  if (cause == nullptr) return;
  std::vector<Suspect> running;
  for (auto& [function, suspect] : std::exchange(suspects_, {}))
    if (suspect.kernel && !progress_.hasEnded(suspect.ticket))
      running.push_back(std::move(suspect));
  // A context that has stopped accepts no launch, so this is the same fault again.
  if (running.empty() && std::exchange(hasReported_, true)) return;
  hasReported_ = true;
  std::ranges::sort(running, {}, &Suspect::ticket);

  const auto nameOf = [](const Suspect& suspect) {
    return fmt::format("`{}`", plainName(demangle(suspect.kernel->name)));
  };
  const bool isKnown = running.size() == 1;
  report::Finding finding{
      .message = fmt::format("{} {}", isKnown ? "kernel " + nameOf(running[0]) : "a kernel",
                             cause->predicate),
      .help = "check it on the CPU, without --gpu, to see the thread and the line"};
  const report::Location here = check::onHost(report::captureStack(), "the GPU says so here");
  if (isKnown) {
    finding.locations = {check::onHost(running[0].call, "launched here")};
    finding.related = {here};
    if (!running[0].isProbed) finding.notes.emplace_back("it ran unchecked");
  } else {
    finding.locations = {here};
    constexpr size_t mostNamed = 4;
    for (size_t i = 0; i < std::min(running.size(), mostNamed); ++i)
      finding.related.push_back(
          check::onHost(running[i].call, fmt::format("it may be {}", nameOf(running[i]))));
    if (running.size() > mostNamed)
      finding.notes.push_back(
          fmt::format("it may also be one of {} later kernels", running.size() - mostNamed));
    finding.notes.emplace_back("with CUDA_LAUNCH_BLOCKING=1, the kernel is named");
  }
  finding.notes.emplace_back("later work in its context did not run");
  checker_.findings.report({cause->rule, {report::hashOf(finding.locations[0].stack)}},
                           [&] { return finding; });
}

} // namespace heddle::gpu
