// The command line, as data.
#pragma once

#include "base/process.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace heddle::cli {

/// What is left unset keeps the value that the environment has.
struct RunOptions {
  std::optional<std::string> tier;
  std::optional<std::string> threads;
  std::optional<std::string> device;
  std::optional<std::string> count;
  std::optional<std::string> timeout;
  std::optional<std::string> shuffle;
  bool pageable = false;
  bool summary = false;
  bool gpu = false;
  std::vector<std::string> nvccFlags;
  Command command;
};

struct CheckOptions {
  RunOptions run;
  std::optional<std::string> json, sarif;
  std::vector<std::string> only, kernels, suppressions;
  bool failOnWarnings = false;
};

struct ClaimOptions {
  std::string folder;
  bool passOver = false;
};

struct ProfileOptions {
  RunOptions run;
  std::optional<std::string> json, html, trace, baseline, tolerance;
  std::vector<std::string> kernels;
  bool details = false;
};

struct DevicesOptions {
  std::optional<std::string> model;
  bool file = false;
};

struct OccupancyOptions {
  std::optional<std::string> file, device, block, grid, registers, shared, json;
  std::vector<std::string> kernels, nvccFlags;
};

struct CalibrateOptions {
  std::string output = "-", gpuIndex = "0";
  std::optional<std::string> base;
};

struct DoctorOptions {};

struct CacheOptions {
  std::string action = "show";
};

/// `--help` and `--version`.
struct ShowText {
  std::string text;
};

using Request =
    std::variant<RunOptions, CheckOptions, ClaimOptions, ProfileOptions, DevicesOptions,
                 OccupancyOptions, CalibrateOptions, DoctorOptions, CacheOptions, ShowText>;

/// `words` does not include the program's name. Throws Error{InvalidInput}.
Request parseArguments(const Command& words);

} // namespace heddle::cli
