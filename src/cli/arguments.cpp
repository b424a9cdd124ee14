#include "cli/arguments.h"

#include "base/error.h"
#include "cli/completion.h"
#include "cli/man_page.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace heddle::cli {
namespace {

class RunHelp : public CLI::Formatter {
public:
  std::string make_usage(const CLI::App* app, std::string) const override {
    return fmt::format("Usage: heddle {0} [OPTIONS] [--] COMMAND [ARGUMENTS...]\n"
                       "       heddle {0} [OPTIONS] [--] SOURCE [ARGUMENTS...]\n",
                       app->get_name());
  }
};

void addValue(CLI::App& app, const char* flag, auto& value, const char* valueName,
              const char* help) {
  app.add_option(flag, value, help)->type_name(valueName);
}

void addRepeatable(CLI::App& app, const char* flag, std::vector<std::string>& values,
                   const char* valueName, const char* help) {
  app.add_option(flag, values, help)->type_name(valueName)->allow_extra_args(false);
}

void addRunOptions(CLI::App& run, RunOptions& options) {
  run.formatter(std::make_shared<RunHelp>());
  run.footer("Everything after COMMAND belongs to it, and its child processes run on Heddle too.\n"
             "SOURCE is a .cu file, or C, C++ or Fortran with OpenACC or OpenMP directives.");
  addValue(run, "--tier", options.tier, "TIER",
           "How kernels run: interpreter, jit or auto (default)");
  addValue(run, "--threads", options.threads, "N", "Threads that run kernels (default: all cores)");
  addValue(run, "--device", options.device, "MODEL",
           "The GPU to be (default: h100); see `heddle devices`");
  addValue(run, "--count", options.count, "N",
           "How many such GPUs there are (default: 1, or a system's)");
  run.add_flag("--pageable", options.pageable, "Let kernels use malloc and stack memory");
  addValue(run, "--timeout", options.timeout, "SECONDS",
           "Fail a launch that runs for longer than this");
  addValue(run, "--shuffle", options.shuffle, "SEED",
           "Run blocks and warps in the order that SEED gives");
  run.add_flag("--summary", options.summary, "End with a table of kernels and copies");
  run.add_flag("--gpu", options.gpu, "Run on this machine's NVIDIA GPU");
  addRepeatable(run, "-X,--nvcc-flag", options.nvccFlags, "FLAG",
                "Compile SOURCE with FLAG too; repeatable");
}

void addCheckOptions(CLI::App& check, CheckOptions& options) {
  addRepeatable(check, "--only", options.only, "CHECKS",
                "Some of memory,uninitialized,race,barrier (default: all)");
  addRepeatable(check, "--kernel", options.kernels, "PATTERN",
                "Check only the kernels that match; repeatable");
  addRepeatable(check, "--suppressions", options.suppressions, "FILE",
                "Leave out the findings that FILE lists; repeatable");
  addValue(check, "--json", options.json, "FILE", "Write the report as JSON too");
  addValue(check, "--sarif", options.sarif, "FILE", "Write the report as SARIF too");
  check.add_flag("--fail-on-warnings", options.failOnWarnings,
                 "Exit with 66 for warnings, as for errors");
  addRunOptions(check, options.run);
}

void addClaimOptions(CLI::App& claim, ClaimOptions& options) {
  claim.group(""); // `heddle --help` is for people.
  claim.add_option("FOLDER", options.folder, "$HEDDLE_CHECK_DIR, or a folder inside it")
      ->type_name("")
      ->required();
  claim.add_flag("--pass-over", options.passOver, "Leave them to the report at the end");
}

void addProfileOptions(CLI::App& profile, ProfileOptions& options) {
  profile.add_flag("--details", options.details, "Show each kernel's counters and hottest lines");
  addRepeatable(profile, "--kernel", options.kernels, "PATTERN",
                "Show only the kernels that match; repeatable");
  addValue(profile, "--html", options.html, "FILE", "Write the report as one web page too");
  addValue(profile, "--json", options.json, "FILE", "Write the report as JSON too");
  addValue(profile, "--trace", options.trace, "FILE", "Write the timeline for Perfetto too");
  addValue(profile, "--baseline", options.baseline, "FILE",
           "Exit with 66 if anything is worse than in this --json report");
  addValue(profile, "--tolerance", options.tolerance, "PERCENT",
           "How much worse it may be (default: 5)");
  addRunOptions(profile, options.run);
  profile.get_option("--device")
      ->description("The GPUs to predict for (default: h100); the program sees the first")
      ->type_name("MODEL,...");
  profile.get_option("--gpu")->description("Measure and count on this machine's NVIDIA GPU");
  profile.get_option("--shuffle")->group("");
}

void addOccupancyOptions(CLI::App& app, OccupancyOptions& options) {
  addValue(app, "FILE", options.file, "",
           "List the kernels of a program, or of a .cu or .ptx file");
  addValue(app, "--device", options.device, "MODEL,...", "The GPUs to compare (default: h100)");
  addValue(app, "--block", options.block, "X[,Y[,Z]]",
           "Threads in a block (default: find the best)");
  addValue(app, "--registers", options.registers, "N", "Registers for each thread, with no FILE");
  addValue(app, "--shared", options.shared, "BYTES",
           "Shared memory for each block, beyond a kernel's own");
  addValue(app, "--grid", options.grid, "X[,Y[,Z]]", "Blocks in the grid, to count its waves");
  addValue(app, "--json", options.json, "FILE",
           "Write the answer as JSON too; - writes only that, to stdout");
  addRepeatable(app, "--kernel", options.kernels, "PATTERN",
                "Show only the kernels that match; repeatable");
  addRepeatable(app, "-X,--nvcc-flag", options.nvccFlags, "FLAG",
                "Compile FILE.cu with FLAG too; repeatable");
}

void addCalibrateOptions(CLI::App& calibrate, CalibrateOptions& options) {
  addValue(calibrate, "--output", options.output, "FILE", "Write the model here (default: stdout)");
  addValue(calibrate, "--base", options.base, "MODEL",
           "What cannot be measured comes from this (default: nearest)");
  addValue(calibrate, "--gpu-index", options.gpuIndex, "N",
           "Which GPU, as CUDA counts (default: 0)");
}

void addCacheOptions(CLI::App& cache, CacheOptions& options) {
  addValue(cache, "ACTION", options.action, "", "show (default), trim or clear");
  cache.footer("HEDDLE_CACHE_DIR moves the cache, and HEDDLE_CACHE_LIMIT sets its size "
               "(default: 2G).");
}

// The parser never sees the command, or it would take the command's flags and brackets for its own.
Command takeCommand(Command& words, const CLI::App& run) {
  auto word = words.begin() + 1;
  while (word != words.end() && word->starts_with('-') && *word != "--") {
    const CLI::Option* option = run.get_option_no_throw(*word++);
    if (option && option->get_items_expected_max() > 0 && word != words.end()) ++word;
  }
  Command command(word != words.end() && *word == "--" ? word + 1 : word, words.end());
  words.erase(word, words.end());
  return command;
}

} // namespace

Request parseArguments(const Command& words) {
  CLI::App app("Heddle runs CUDA programs on the CPU.", "heddle");
  app.set_version_flag("--version", "heddle " HEDDLE_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  app.footer("`heddle SUBCOMMAND --help` lists a subcommand's options.");

  RunOptions runOptions;
  CLI::App& run = *app.add_subcommand("run", "Run a CUDA program, a script or a source file");
  addRunOptions(run, runOptions);
  CheckOptions checkOptions;
  CLI::App& check = *app.add_subcommand("check", "Run it, and find memory, race and barrier bugs");
  addCheckOptions(check, checkOptions);
  ProfileOptions profileOptions;
  CLI::App& profile =
      *app.add_subcommand("profile", "Run it, and say how fast a GPU would be, and why");
  addProfileOptions(profile, profileOptions);
  app.add_subcommand("cc", "Compile with nvcc's flags, for a program that runs by itself");
  DevicesOptions devicesOptions;
  CLI::App& devices = *app.add_subcommand("devices", "List the GPUs that Heddle can be");
  devices.add_option("MODEL", devicesOptions.model, "Describe this model, or model file")
      ->type_name("");
  devices.add_flag("--file", devicesOptions.file, "Print MODEL as a file, to start your own from");
  OccupancyOptions occupancyOptions;
  CLI::App& occupancy = *app.add_subcommand("occupancy", "Work out how well a launch fills a GPU");
  addOccupancyOptions(occupancy, occupancyOptions);
  CalibrateOptions calibrateOptions;
  CLI::App& calibrate = *app.add_subcommand("calibrate", "Measure a real GPU and write its model");
  addCalibrateOptions(calibrate, calibrateOptions);
  const CLI::App& doctor = *app.add_subcommand("doctor", "Check this machine and installation");
  CacheOptions cacheOptions;
  CLI::App& cache = *app.add_subcommand("cache", "Show, trim or clear the cache of compiled code");
  addCacheOptions(cache, cacheOptions);
  std::string shell;
  CLI::App& completion = *app.add_subcommand("completion", "Print a shell's completion script");
  completion.add_option("SHELL", shell, "bash, zsh or fish")->type_name("")->required();
  const CLI::App& man = *app.add_subcommand("man", "Print the man page, for `man -l -`");
  ClaimOptions claimOptions;
  CLI::App& claim = *app.add_subcommand("claim", "For test runners: take a check's new findings");
  addClaimOptions(claim, claimOptions);

  // The completion scripts' question is half a command line, which would not parse.
  if (!words.empty() && words[0] == "complete")
    return ShowText{complete(outlineOf(app), {words.begin() + 1, words.end()})};

  Command own = words;
  const Command* command = nullptr;
  for (const auto& [runner, options] :
       {std::pair(&run, &runOptions), {&check, &checkOptions.run}, {&profile, &profileOptions.run}})
    if (!own.empty() && own[0] == runner->get_name())
      command = &(options->command = takeCommand(own, *runner));
  try {
    app.parse(Command(own.rbegin(), own.rend()));
  } catch (const CLI::CallForHelp&) {
    return ShowText{app.help()};
  } catch (const CLI::CallForVersion&) {
    return ShowText{app.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty()) {
      fail(ErrorKind::InvalidInput, "{}; see `heddle {} --help`", error.what(),
           app.get_subcommands()[0]->get_name());
    }
    fail(ErrorKind::InvalidInput,
         "'{}' is not a subcommand; use `heddle run COMMAND`, or see `heddle --help`", words[0]);
  }

  if (completion.parsed()) return ShowText{completionScript(shell)};
  if (man.parsed()) return ShowText{manPage(outlineOf(app))};
  if (claim.parsed()) return claimOptions;
  if (devices.parsed()) return devicesOptions;
  if (occupancy.parsed()) return occupancyOptions;
  if (calibrate.parsed()) return calibrateOptions;
  if (cache.parsed()) return cacheOptions;
  if (doctor.parsed()) return DoctorOptions{};
  if (app.get_subcommands().empty()) return ShowText{app.help()};
  if (!command || command->empty()) {
    fail(ErrorKind::InvalidInput, "`heddle {0}` needs a command, as in `heddle {0} ./a.out`",
         words[0]);
  }
  if (check.parsed()) return checkOptions;
  if (profile.parsed()) return profileOptions;
  return runOptions;
}

} // namespace heddle::cli
