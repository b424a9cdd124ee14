// What a whole run of `heddle check` found: its processes' logs, merged.
#pragma once

#include "base/settings.h"
#include "report/finding_file.h"
#include "report/suppressions.h"

#include <set>

namespace heddle::report {

/// All the findings with one rule and the same lines at fault, told through one of them.
struct Diagnostic {
  Finding finding;
  std::vector<Place> places; ///< Those at fault, then the related ones.
  uint64_t count = 0;
  const Suppression* suppressedBy = nullptr;
  std::set<uint32_t> ranks; ///< Of an MPI job, in which it was seen.
  bool isClaimed = false;   ///< A test runner has shown every occurrence, and failed its test.

  /// The kind, and the rule if that adds to it: "race-global/same-value".
  std::string code() const;
  /// Equal for the findings that are merged, and the order of the report within a severity.
  using Key = std::tuple<std::vector<std::pair<std::string, uint64_t>>, std::string>;
  Key key() const;
};

struct CheckReport {
  std::vector<Diagnostic> diagnostics; ///< Errors first, then by file and line.
  std::vector<Diagnostic> suppressed;
  std::vector<const Suppression*> unusedSuppressions;
  std::vector<std::string> notices; ///< What went unchecked.
  bool complete = true;             ///< False if findings were lost.
  uint64_t processes = 0, launches = 0, skippedLaunches = 0, uncheckedLaunches = 0;
  std::vector<UncheckedKernel> unchecked; ///< By reason, then the most launched first.
  std::set<uint32_t> ranks;               ///< Of an MPI job, that used CUDA.

  size_t count(Severity severity) const;
  /// Whether a finding that no test runner has claimed is grave enough to fail the run.
  bool fails(bool onWarnings) const;
};

/// The report points into `suppressions`.
CheckReport mergeFindings(std::span<const ProcessLog> logs, const CheckSettings& settings,
                          std::span<const Suppression> suppressions, PlaceFinder& finder);

/// The run that a report is about.
struct CheckedRun {
  std::string heddleVersion;
  std::vector<std::string> command;
  std::filesystem::path folder; ///< Paths inside it are shown relative to it.
  CheckSettings settings;
  std::optional<uint64_t> shuffle;
  std::optional<std::string> gpu; ///< The real one's name, under `--gpu`.
  int waitStatus = 0;
};

} // namespace heddle::report
