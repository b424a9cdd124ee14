#include "check/host/ignored_errors.h"

#include "base/per_thread.h"
#include "check/host/instructions.h"
#include "report/host_stack.h"
#include "report/python_lines.h"

#include <algorithm>
#include <dlfcn.h>
#include <fmt/format.h>
#include <utility>

namespace heddle::check {
namespace {

/// The findings that `cudaGetLastError` would still answer, and how often each was counted.
struct Unfetched {
  int code = 0;
  std::map<std::atomic<uint64_t>*, uint64_t> counts;
};

enum class Owner : uint8_t { Program, Runtime, Driver };

Owner ownerOf(uint64_t address) {
  Dl_info own{}, found{};
  dladdr(reinterpret_cast<const void*>(&ownerOf), &own);
  if (dladdr(reinterpret_cast<const void*>(address), &found) == 0) return Owner::Program;
  if (found.dli_fbase == own.dli_fbase) return Owner::Driver;
  const std::string file = std::filesystem::path(found.dli_fname).filename();
  // PoCL is the runtime of OpenCL, and asks for variables that few modules have.
  return file.starts_with("libcudart.so") || file.starts_with("libpocl") ? Owner::Runtime
                                                                         : Owner::Program;
}

/// As the program spells it. Empty if it was called through a pointer.
std::string nameOfCall(uint64_t returnAddress) {
  for (const uint64_t target : targetsOfCall(returnAddress)) {
    Dl_info found{};
    if (ownerOf(target) == Owner::Program ||
        dladdr(reinterpret_cast<const void*>(target), &found) == 0 || found.dli_sname == nullptr)
      continue;
    const std::string name = found.dli_sname;
    return name.substr(0, name.find('_', 2));
  }
  return "";
}

/// Programs often mean to let these pass.
bool isMild(std::string_view error) {
  constexpr std::string_view endings[] = {
      "AlreadyEnabled", "ALREADY_ENABLED", "NotEnabled",        "NOT_ENABLED",
      "UpdateFailure",  "UPDATE_FAILURE",  "AlreadyRegistered", "ALREADY_REGISTERED"};
  return std::ranges::any_of(endings, [&](auto ending) { return error.ends_with(ending); });
}

report::Finding describe(const FailedCall& failure, std::string_view call, bool isLaunch,
                         report::HostStack stack) {
  report::Finding finding;
  finding.kind = report::FindingKind::Api;
  if (isMild(failure.name)) finding.severity = report::Severity::Warning;
  const std::string_view subject = isLaunch       ? "a kernel launch"
                                   : call.empty() ? "a CUDA call"
                                                  : call;
  finding.message =
      fmt::format("{} fails with {}, and the program never checks", subject, failure.name);
  report::Location& location = finding.locations.emplace_back();
  location.label = failure.description;
  location.stack = std::move(stack);
  if (!failure.reason.empty()) finding.notes.emplace_back(failure.reason);
  if (failure.name == "cudaErrorInvalidSymbol")
    finding.notes.emplace_back(
        "a symbol is the __device__ or __constant__ variable itself: not its "
        "name in quotes, its address, or a pointer from cudaMalloc");
  if (isLaunch)
    finding.help =
        "the kernel did not run; correct the launch, and test cudaGetLastError() after each";
  else
    finding.help = fmt::format("correct the call, and compare what it returns with {}",
                               failure.byRuntime ? "cudaSuccess" : "CUDA_SUCCESS");
  return finding;
}

} // namespace

void noteFailedCall(Checker& checker, const FailedCall& failure) {
  auto& unfetched = perThread<Unfetched>();
  if (failure.byRuntime && unfetched.code != failure.code) unfetched = {failure.code};

  report::HostStack stack = report::captureStack();
  // The first frames may be the unwinder's, if a sanitizer wraps it.
  auto frame = std::ranges::find(stack, Owner::Driver, ownerOf);
  for (; frame != stack.end() && ownerOf(*frame) != Owner::Program; ++frame)
    if (!failure.byRuntime && ownerOf(*frame) == Owner::Runtime) return;
  if (frame == stack.end() || report::isPythonLine(*frame)) return;
  const std::string call = nameOfCall(*frame);
  // The driver also fails within itself, on threads that the program never called.
  if (call.empty() && !failure.byRuntime) return;
  const bool isLaunch = call == "__cudaLaunchKernel";
  if (!isLaunch && !discardsResult({frame, std::find_if(frame, stack.end(), report::isPythonLine)}))
    return;

  std::atomic<uint64_t>& count = checker.findings.report(
      {"ignored-error", {report::hashOf(stack), static_cast<uint64_t>(failure.code)}},
      [&] { return describe(failure, call, isLaunch, stack); });
  if (failure.byRuntime) ++unfetched.counts[&count];
}

void noteErrorFetched() {
  for (const auto& [count, times] : std::exchange(perThread<Unfetched>(), {}).counts)
    *count -= times;
}

} // namespace heddle::check
