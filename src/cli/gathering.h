// Where a tool's files are gathered. In `mpirun heddle check ...` each rank has a `heddle` of its
// own. They meet in one folder, and one of them reports for all: the last to end, or the first to
// fail, since mpirun kills the rest once it hears of that.
#pragma once

#include "base/ranks.h"
#include "cli/job.h"

#include <map>

namespace heddle::cli {

class Gathering {
public:
  using ReportPaths = std::vector<std::optional<std::string>>;

  /// `variable` tells the command's processes where to write. Only ranks that were asked for the
  /// same `reports` meet, since one writes them for all. Throws Error.
  Gathering(const char* variable, const ReportPaths& reports);
  Gathering(const Gathering&) = delete;
  Gathering& operator=(const Gathering&) = delete;
  ~Gathering();

  /// Of this command's processes, and of all that the report is about.
  const std::filesystem::path& own() const { return own_; }
  const std::filesystem::path& all() const { return all_; }

  /// Whether this is the one that speaks while the job runs.
  bool leads() const { return !rank_ || rank_->number == 0; }

  /// Call it when the command has ended. False if another rank's `heddle` makes the report.
  bool reports(int waitStatus);

  // These two are for the one that reports.
  /// Which ranks failed, or are missing.
  std::vector<std::string> notices() const;
  /// The failure that most likely caused the others, if there is any; else `own`.
  int waitStatus(int own) const;

private:
  /// By rank, for those that have started: its wait status, once it has ended.
  using Endings = std::map<uint32_t, std::optional<int>>;

  void join(const std::filesystem::path& parent, const ReportPaths& reports);
  Endings readEndings() const;
  bool hasFailure() const;
  void awaitReport() const;

  std::optional<Rank> rank_;
  std::optional<ProcessFolder> alone_; ///< Outside a job.
  std::filesystem::path own_, all_;
  bool isEnclosed_ = false, isReporter_ = false;
  Endings endings_;
};

} // namespace heddle::cli
