// What `heddle run`, `check` and `profile` all do before and after the command.
#pragma once

#include "base/files.h"
#include "calibrate/card.h"
#include "cli/arguments.h"
#include "cli/supervisor.h"
#include "report/activity.h"
#include "toolchain/compile.h"

namespace heddle::cli {

/// A flag that reaches Heddle's libraries through the environment.
struct Setting {
  const char* flag;
  const char* variable;
  std::optional<std::string> value;
};

/// A temporary folder for the files of the command's processes, which `variable` names to them. In
/// a nested run it lies in the enclosing run's, which counts those files too and clears them up.
class ProcessFolder {
public:
  explicit ProcessFolder(const char* variable);
  ProcessFolder(const ProcessFolder&) = delete;
  ProcessFolder& operator=(const ProcessFolder&) = delete;
  ~ProcessFolder();

  const std::filesystem::path& path() const { return folder_.path(); }

private:
  bool enclosed_;
  TemporaryFolder folder_;
};

/// The first GPU that `--gpu` finds. Throws Error, saying what to do if there is none.
const calibrate::Card& realCard();

class Job {
public:
  struct Device {
    std::string description;
    unsigned target = 0;
    report::Origin origin{};
  };

  /// Checks the flags, finds or compiles the program, and sets up its environment.
  Job(const RunOptions& options, std::vector<Setting> settings, bool hostLines);

  const std::filesystem::path& program() const { return program_.path; }
  const Device& device() const { return device_; }
  /// The program, and the files that its command names.
  std::vector<std::string> inputs(const RunOptions& options) const;

  /// Gives the command's wait status, after the table of `--summary` if that was asked for.
  int supervise(const Watcher& watcher = nullptr) const;
  /// The same, but the command takes over this process if nothing is left to do after it.
  int run() const;

private:
  void finishEnvironment() const;

  bool summary_, isSource_;
  std::filesystem::path loader_;
  Device device_;
  toolchain::Program program_;
  Command command_;
};

} // namespace heddle::cli
