#include "cli/job.h"

#include "base/cache/limit.h"
#include "base/cache/trimming.h"
#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "cli/deferred_interrupt.h"
#include "cli/executable.h"
#include "cli/installation.h"
#include "cli/launcher.h"
#include "cli/probe.h"
#include "clients/caches.h"
#include "clients/hooks.h"
#include "clients/pocl.h"
#include "loader/system.h"
#include "models/model.h"
#include "report/summary.h"
#include "toolchain/nvcc.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using Device = Job::Device;

/// A script or a program may have a source's name too.
bool isSource(const std::string& file) {
  if (!toolchain::hasSourceName(file)) return false;
  if (!isExecutableFile(file)) return true;
  const loader::MappedFile mapped(file.c_str());
  return !mapped.bytes().starts_with("#!") && !mapped.bytes().starts_with("\177ELF");
}

/// Moves the flags that describe the virtual GPU into the environment, where its libraries look.
void exportSettings(const RunOptions& options, std::vector<Setting> settings) {
  const auto pageable = options.pageable ? std::optional<std::string>("1") : std::nullopt;
  const size_t ofTool = settings.size();
  settings.insert(settings.end(), {{"--tier", variable::tier, options.tier},
                                   {"--threads", variable::threads, options.threads},
                                   {"--device", variable::device, options.device},
                                   {"--count", variable::count, options.count},
                                   {"--pageable", variable::pageable, pageable},
                                   {"--timeout", variable::timeout, options.timeout},
                                   {"--shuffle", variable::shuffle, options.shuffle}});
  for (size_t i = 0; i < settings.size(); ++i) {
    const auto& [flag, name, value] = settings[i];
    if (!value) continue;
    if (options.gpu && i >= ofTool) {
      fail(ErrorKind::InvalidInput, "{} is for the virtual GPU; leave out either it or --gpu",
           flag);
    }
    if (value->empty()) fail(ErrorKind::InvalidInput, "{} needs a value", flag);
    setenv(name, value->c_str(), 1);
  }
  if (options.gpu)
    setenv(variable::gpu, "1", 1);
  else
    unsetenv(variable::gpu);
  try {
    Settings::fromEnvironment();
  } catch (const Error& error) {
    // The message names the variable, but the user may have typed the flag.
    const std::string_view message = error.what();
    for (const auto& [flag, name, value] : settings) {
      if (!value || !message.starts_with(name)) continue;
      fail(error.kind(), "{}{}", flag, message.substr(std::strlen(name)));
    }
    throw;
  }
}

Device virtualDevice() {
  const models::Model& model = models::findModel(Settings::fromEnvironment().device);
  // The program may change its folder before it reads a user's file.
  setenv(variable::device, model.locator.c_str(), 1);
  // For the loader, which cannot read a model, to give nvcc in place of `native`.
  setenv("HEDDLE_TARGET", std::to_string(std::max(model.target(), toolchain::oldestTarget)).c_str(),
         1);
  return {fmt::format("this CPU, as a virtual {}", model.name), model.target(),
          report::Origin::VirtualGpu};
}

Device realDevice() { return {realCard().name, realCard().target(), report::Origin::RealGpu}; }

toolchain::Program compileSource(const RunOptions& options, const Device& device, bool hostLines) {
  requireFile(options.command[0]);
  const DeferredInterrupt interrupt;
  return toolchain::compile({.source = options.command[0],
                             .target = device.target,
                             .machineCode = options.gpu,
                             .hostLines = hostLines,
                             .flags = options.nvccFlags,
                             .compilers = toolchain::nvccCandidates(ownToolkit()),
                             .cache = cacheFolder()});
}

void printSummary(const fs::path& reports, const Device& device) {
  const std::vector<report::Activity> rows = report::mergeActivity(reports, device.origin);
  if (rows.empty()) return logNote("no kernel, copy or memset ran");
  std::string table = report::summaryTable(rows);
  table.pop_back();
  logNote(fmt::format("kernels and copies, timed on {}\n{}", device.description, table));
}

void prepareCache() {
  const std::optional<fs::path> root = cacheFolder();
  if (!root) return;
  // The program may change its folder.
  std::error_code ignored;
  if (root->is_relative()) setenv(variable::cacheFolder, fs::absolute(*root, ignored).c_str(), 1);
  cache::trimIfDue(*root, cache::chosenLimit());
}

/// Gives the audit library.
fs::path checkAndExport(const RunOptions& options, bool isSource, std::vector<Setting> settings) {
  if (!options.nvccFlags.empty() && !isSource) {
    fail(ErrorKind::InvalidInput, "--nvcc-flag is for a source file, which {} is not",
         options.command[0]);
  }
  exportSettings(options, std::move(settings));
  prepareCache();
  installPrograms(options.gpu);
  return usableLoader(options.gpu);
}

bool isFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

fs::path parentOfProcessFolders() {
  const fs::path shared = environmentValue(sharedFolderVariable);
  return shared.empty() ? systemTemporaryFolder() : shared;
}

} // namespace

const calibrate::Card& realCard() {
  try {
    static const calibrate::Card card = describeRealGpu(0); // Starting the driver is slow.
    return card;
  } catch (const Error& error) {
    fail(error.kind(),
         "--gpu needs an NVIDIA GPU and its driver, and found none ({}); leave out --gpu to run on "
         "the CPU, or check the driver with `nvidia-smi`",
         error.what());
  }
}

ProcessFolder::ProcessFolder(const char* variable)
    : enclosed_(isFolder(environmentValue(variable))),
      folder_(enclosed_ ? fs::path(environmentValue(variable)) : parentOfProcessFolders()) {
  setenv(variable, path().c_str(), 1);
}

ProcessFolder::~ProcessFolder() {
  if (enclosed_) folder_.release();
}

Job::Job(const RunOptions& options, std::vector<Setting> settings, bool hostLines)
    : summary_(options.summary), isSource_(isSource(options.command[0])),
      loader_(checkAndExport(options, isSource_, std::move(settings))),
      device_(options.gpu ? realDevice() : virtualDevice()),
      program_(isSource_ ? compileSource(options, device_, hostLines)
                         : toolchain::Program{findExecutable(options.command[0])}),
      command_(options.command) {
  checkLoaderReaches(program());
  installLoader(loader_);
  if (!options.gpu) clients::separateCaches(false);
  clients::installHooks(loader_.parent_path(), options.gpu);
  if (!options.gpu) clients::preferPocl(program(), ownToolkit(), hostLines);
  if (isSource_) command_[0] = program();
  if (isLauncher(program())) prepareForLauncher();
}

std::vector<std::string> Job::inputs(const RunOptions& options) const {
  std::vector<std::string> files{program()};
  std::ranges::copy_if(options.command, std::back_inserter(files), [](const std::string& word) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(word, ignored);
  });
  return files;
}

void Job::finishEnvironment() const {
  if (isLauncher(program())) instructLauncher(device_.origin == report::Origin::RealGpu);
}

int Job::supervise(const Watcher& watcher) const {
  std::optional<ProcessFolder> reports;
  if (summary_) reports.emplace(variable::reportFolder);
  finishEnvironment();
  const int status = cli::supervise(program(), command_, watcher);
  if (reports) printSummary(reports->path(), device_);
  return status;
}

int Job::run() const {
  if (summary_ || program_.temporary) return supervise();
  finishEnvironment();
  handOver(program(), command_);
}

} // namespace heddle::cli
