#include "report/check_report.h"

#include "base/patterns.h"
#include "report/finding_kinds.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace heddle::report {
namespace {

/// Each with its position in its process's log.
using Found = std::vector<std::pair<size_t, Diagnostic>>;

Diagnostic diagnose(const LoggedFinding& logged, std::optional<uint32_t> rank,
                    PlaceFinder& finder) {
  Diagnostic diagnostic{.finding = logged.finding, .count = logged.count};
  if (rank) diagnostic.ranks = {*rank};
  diagnostic.isClaimed = logged.standing == Standing::Claimed;
  for (const Location& location : logged.finding.locations)
    diagnostic.places.push_back(finder.find(location, logged.addresses));
  for (const Location& location : logged.finding.related)
    diagnostic.places.emplace_back(finder.find(location, logged.addresses)).atFault = false;
  return diagnostic;
}

/// A read that races with its write finds nothing written whenever it comes first.
void dropEchoesOfRaces(Found& found) {
  std::set<std::pair<std::string, uint64_t>> racing;
  for (const auto& [position, diagnostic] : found) {
    const Finding& finding = diagnostic.finding;
    if (infoOf(finding.kind).check != "race" || finding.severity != Severity::Error) continue;
    for (const Place& place : diagnostic.places)
      if (place.atFault && !place.identity().first.empty()) racing.insert(place.identity());
  }
  std::erase_if(found, [&](const auto& each) {
    const Diagnostic& diagnostic = each.second;
    return diagnostic.finding.kind == FindingKind::Uninitialized && !diagnostic.places.empty() &&
           racing.contains(diagnostic.places[0].identity());
  });
}

/// CuPy's headers build some atomics from such loops. They work, and the user cannot change them.
bool isLibrarysSwapLoop(const Diagnostic& diagnostic) {
  return diagnostic.finding.rule == "cas-first-read" &&
         std::ranges::all_of(diagnostic.places, [](const Place& place) {
           return !place.atFault || (place.line() && !place.frames[0].isUsers);
         });
}

/// The kernel behind CuPy's `x[mask]` takes a shuffle for a barrier. Any other kernel may be the
/// user's, whatever its name starts with.
void dropCupysKnownRace(Found& found, CheckReport& report) {
  constexpr std::string_view kernel = "cupy_nonzero_kernel_incomplete_scan";
  const size_t dropped = std::erase_if(found, [&](const auto& each) {
    const Finding& finding = each.second.finding;
    return infoOf(finding.kind).name == "race-shared" && !finding.locations.empty() &&
           finding.locations[0].kernel == kernel;
  });
  if (dropped > 0)
    report.notices.push_back(
        fmt::format("races on shared memory are left out for CuPy's own kernel {}", kernel));
}

/// The gravest and earliest of each group speaks for it: of the lowest rank, or of any process.
std::vector<Diagnostic> merge(Found& found) {
  std::ranges::sort(found, {}, [](const auto& each) {
    const Finding& finding = each.second.finding;
    return std::tie(finding.severity, each.second.ranks, each.first, finding.message);
  });
  std::map<std::pair<Diagnostic::Key, const Suppression*>, Diagnostic> groups;
  for (const auto& [position, diagnostic] : found) {
    const auto [group, isNew] =
        groups.try_emplace({diagnostic.key(), diagnostic.suppressedBy}, diagnostic);
    if (!isNew) group->second.count += diagnostic.count;
    group->second.ranks.insert(diagnostic.ranks.begin(), diagnostic.ranks.end());
    group->second.isClaimed &= diagnostic.isClaimed;
  }
  std::vector<Diagnostic> merged;
  for (const Severity severity : {Severity::Error, Severity::Warning})
    for (const auto& [key, diagnostic] : groups)
      if (diagnostic.finding.severity == severity) merged.push_back(diagnostic);
  return merged;
}

void countLaunches(std::span<const ProcessLog> logs, const CheckSettings& settings,
                   CheckReport& report) {
  std::map<std::string, uint64_t> launches;
  for (const ProcessLog& log : logs)
    for (const auto& [kernel, count] : log.launches) launches[kernel] += count;
  for (const auto& [kernel, count] : launches)
    (settings.covers(kernel) ? report.launches : report.skippedLaunches) += count;

  std::map<std::pair<std::string, std::string>, uint64_t> unchecked;
  for (const ProcessLog& log : logs)
    for (const auto& [kernel, reason, count] : log.unchecked) unchecked[{kernel, reason}] += count;
  for (const auto& [key, count] : unchecked) {
    const auto& [kernel, reason] = key;
    launches[kernel] += count;
    const bool isWanted = settings.covers(kernel);
    (isWanted ? report.uncheckedLaunches : report.skippedLaunches) += count;
    if (isWanted) report.unchecked.push_back({kernel, reason, count});
  }
  std::ranges::sort(report.unchecked, [](const UncheckedKernel& a, const UncheckedKernel& b) {
    return std::tie(a.reason, b.launches, a.name) < std::tie(b.reason, a.launches, b.name);
  });

  for (const std::string& pattern : settings.kernels)
    if (std::ranges::none_of(launches,
                             [&](auto& each) { return matchesFunction(pattern, each.first); }))
      report.notices.push_back(fmt::format("no kernel that ran matches --kernel '{}'", pattern));
}

void collectNotices(std::span<const ProcessLog> logs, CheckReport& report) {
  std::set<std::string> notices;
  for (const ProcessLog& log : logs) {
    notices.insert(log.notices.begin(), log.notices.end());
    if (log.problem.empty()) continue;
    notices.insert(log.problem);
    report.complete = false;
  }
  report.notices.assign(notices.begin(), notices.end());
}

} // namespace

std::string Diagnostic::code() const {
  const std::string_view kind = infoOf(finding.kind).name;
  return finding.rule == kind ? finding.rule : fmt::format("{}/{}", kind, finding.rule);
}

Diagnostic::Key Diagnostic::key() const {
  std::set<std::pair<std::string, uint64_t>> lines;
  for (const Place& place : places)
    if (place.atFault && !place.identity().first.empty()) lines.insert(place.identity());
  if (lines.empty()) lines.emplace(finding.message, 0);
  return {{lines.begin(), lines.end()}, code()};
}

size_t CheckReport::count(Severity severity) const {
  return std::ranges::count(diagnostics, severity,
                            [](const Diagnostic& each) { return each.finding.severity; });
}

bool CheckReport::fails(bool onWarnings) const {
  return std::ranges::any_of(diagnostics, [&](const Diagnostic& each) {
    return !each.isClaimed && (onWarnings || each.finding.severity == Severity::Error);
  });
}

CheckReport mergeFindings(std::span<const ProcessLog> logs, const CheckSettings& settings,
                          std::span<const Suppression> suppressions, PlaceFinder& finder) {
  CheckReport report;
  report.processes = std::ranges::count(logs, false, &ProcessLog::isOfReplays);
  for (const ProcessLog& log : logs)
    if (log.rank) report.ranks.insert(*log.rank);
  collectNotices(logs, report);
  countLaunches(logs, settings, report);

  Found found;
  for (const ProcessLog& log : logs)
    for (size_t position = 0; position < log.findings.size(); ++position)
      found.emplace_back(position, diagnose(log.findings[position], log.rank, finder));
  dropEchoesOfRaces(found);
  dropCupysKnownRace(found, report);
  std::erase_if(found, [](const auto& each) { return isLibrarysSwapLoop(each.second); });

  // Before merging, so that an entry for one kernel does not hide the same line in another.
  for (const Suppression& suppression : suppressions) {
    bool used = false;
    for (auto& [position, diagnostic] : found) {
      if (!suppression.matches(diagnostic.finding, diagnostic.places)) continue;
      used = true;
      if (!diagnostic.suppressedBy) diagnostic.suppressedBy = &suppression;
    }
    if (!used) report.unusedSuppressions.push_back(&suppression);
  }
  for (Diagnostic& diagnostic : merge(found))
    (diagnostic.suppressedBy ? report.suppressed : report.diagnostics)
        .push_back(std::move(diagnostic));
  return report;
}

} // namespace heddle::report
