// A process's findings on their way to `heddle check`.
#pragma once

#include "report/finding.h"

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string_view>

namespace heddle::report {

struct LoggedFinding;

/// Safe to use from several threads. What it has been given survives the process's death. If its
/// file cannot be written, it warns and prints what it is given.
class FindingLog {
public:
  explicit FindingLog(const std::filesystem::path& folder);
  ~FindingLog();
  FindingLog(const FindingLog&) = delete;
  FindingLog& operator=(const FindingLog&) = delete;

  /// Returns the count of its occurrences, which starts at zero and lasts as long as the log.
  /// A finding of the kind `Api` is taken back if its count returns to zero.
  std::atomic<uint64_t>& add(const Finding& finding);
  /// The same for one of another process.
  std::atomic<uint64_t>& addLogged(const LoggedFinding& logged);
  /// Whether no test runner has yet taken the finding that has this count.
  static bool isOpen(std::atomic<uint64_t>& count);
  /// Says that something went unchecked, and why. The same text is shown once.
  void notice(std::string_view text);

  /// For the progress line and the summary: every launch, whether or not `--kernel` covers it.
  void beginLaunch(std::string_view mangledKernel, uint64_t blocks);
  void endBlocks(uint64_t count);
  /// In place of `beginLaunch`, for a launch that runs with no checks. The report groups kernels by
  /// `reason`, a clause such as "it has no PTX", which should therefore not name the kernel.
  void unchecked(std::string_view mangledKernel, std::string_view reason);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace heddle::report
