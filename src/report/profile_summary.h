// A program's profile on one GPU, added up by kernel and by kind of transfer.
#pragma once

#include "report/profile.h"

namespace heddle::report {

/// All the launches of one symbol.
struct KernelSummary {
  std::string symbol;
  std::string fullName; ///< "void ns::scale<5>(int*)".
  std::string name;     ///< "ns::scale".
  std::string label;    ///< The name, with as much more as tells it from the other kernels.

  uint64_t launches = 0; ///< Those that this GPU can run. All figures are of these.
  uint64_t refusedLaunches = 0;
  std::string cannotRun; ///< Why the first of those was refused.

  uint64_t measuredLaunches = 0; ///< On a real GPU. The times of the rest are predicted.
  uint64_t uncountedLaunches = 0;
  std::string uncounted; ///< Why the first of those has no counters.

  double us = 0, minUs = 0, maxUs = 0;
  double predictedUs = 0; ///< These two are of the launches that were counted.
  Counters counters;
  /// In order of file and line. A picture is from the launches that spent longest on its line.
  std::vector<LineProfile> lines;
  /// The profile whose launches take longest together, of those with counters if there are any.
  /// Null if no launch can run.
  const KernelProfile* heaviest = nullptr;
  double heaviestUs = 0; ///< The mean of its launches.
  /// One for each rule and line, the greatest gain first. It has the gain of all the launches, and
  /// the words of those that gain most.
  std::vector<Advice> advice;
  std::vector<std::string> notes;

  bool hasCounters() const { return uncountedLaunches < launches; }
};

/// The transfers of one kind that one line of the host's code asks for.
struct TransferLine {
  CodeLine at;
  uint64_t count = 0, bytes = 0;
  double us = 0;
};

struct TransferSummary {
  std::string kind; ///< See transferName.
  uint64_t count = 0, bytes = 0, pageableBytes = 0;
  double us = 0;
  std::vector<TransferLine> lines; ///< In order of file and line.
};

struct RankedAdvice {
  Advice advice;
  std::optional<size_t> kernel; ///< In `DeviceSummary::kernels`. Empty for the host's code.
};

struct DeviceSummary {
  std::vector<KernelSummary> kernels;     ///< The longest first.
  std::vector<size_t> kernelOfProfile;    ///< For each of `DeviceProfile::profiles`.
  std::vector<TransferSummary> transfers; ///< The longest first.
  std::vector<RankedAdvice> advice;       ///< On kernels and the host, the greatest gain first.
  double kernelUs = 0, transferUs = 0;    ///< Sums, so work that overlaps counts twice.
};

/// The result points into `profile`.
DeviceSummary summarise(const DeviceProfile& profile);

/// Says which of its launches have no counters, and why.
std::string uncountedNote(const KernelSummary& kernel);

/// "host-to-device", "memset", "migration-to-host". JSON has these, so they never change.
std::string_view transferName(const TransferRecord& transfer);

/// "cubin", "ptxas" or "estimate".
std::string_view nameOf(RegisterSource source);

/// "exact" or "modelled".
std::string_view nameOf(Exactness exactness);

} // namespace heddle::report
