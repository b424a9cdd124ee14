// `heddle occupancy`.
#include "base/error.h"
#include "base/output_file.h"
#include "base/patterns.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "cli/device_code.h"
#include "machine/loaded_program.h"
#include "profile/launch_calculator.h"
#include "ptx/image.h"
#include "toolchain/compile.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <map>

namespace heddle::cli {
namespace {

using report::OccupancyAnswer;

std::optional<uint32_t> numberIn(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Dim3 extentIn(const char* flag, std::string text, uint64_t most) {
  const std::string given = text;
  std::ranges::replace(text, 'x', ',');
  std::vector<uint32_t> sides;
  double volume = 1;
  for (const std::string& part : split(text, ','))
    volume *= sides.emplace_back(numberIn(part).value_or(0));
  if (sides.size() > 3 || volume == 0) {
    fail(ErrorKind::InvalidInput,
         "{} takes one to three positive numbers, as in 256 or 16,16, not '{}'", flag, given);
  }
  if (volume > static_cast<double>(most))
    fail(ErrorKind::InvalidInput, "{} {} is more than any GPU takes", flag, given);
  sides.resize(3, 1);
  return {sides[0], sides[1], sides[2]};
}

uint64_t bytesIn(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view unit = text.substr(digits);
  const auto number = numberIn(text.substr(0, digits));
  if (!number || !(unit.empty() || unit == "K" || unit == "k" || unit == "KiB"))
    fail(ErrorKind::InvalidInput, "--shared takes bytes, as in 4096 or 48K, not '{}'", text);
  return uint64_t{*number} * (unit.empty() ? 1 : 1024);
}

profile::LaunchQuestion questionIn(const OccupancyOptions& options) {
  profile::LaunchQuestion question;
  if (options.block) question.block = extentIn("--block", *options.block, INT32_MAX);
  if (options.grid) question.grid = extentIn("--grid", *options.grid, INT64_MAX);
  if (options.shared) question.sharedBytes = bytesIn(*options.shared);
  if (options.registers) {
    question.registers = numberIn(*options.registers);
    if (question.registers.value_or(0) == 0) {
      fail(ErrorKind::InvalidInput, "--registers takes a positive number, not '{}'",
           *options.registers);
    }
  }
  return question;
}

void checkCombination(const OccupancyOptions& options) {
  if (options.file && options.registers) {
    fail(ErrorKind::InvalidInput,
         "each kernel in {} has its own registers; leave out either it or --registers",
         *options.file);
  }
  if (!options.file && !options.kernels.empty())
    fail(ErrorKind::InvalidInput, "--kernel needs a file to choose from");
  if (!options.nvccFlags.empty() && !toolchain::hasCudaName(options.file.value_or("")))
    fail(ErrorKind::InvalidInput, "--nvcc-flag is for a .cu file");
  if (!options.file && !options.block && !options.registers && !options.shared) {
    fail(ErrorKind::InvalidInput,
         "`heddle occupancy` needs a file or a kernel's figures, as in `heddle occupancy app.cu` "
         "or `heddle occupancy --block 256 --registers 40 --shared 8K`");
  }
}

std::vector<const models::Model*> modelsIn(const OccupancyOptions& options) {
  std::vector<const models::Model*> models;
  const std::string names = options.device ? *options.device : Settings::fromEnvironment().device;
  for (const std::string& name : split(names, ',')) models.push_back(&models::findModel(name));
  return models;
}

/// Each file of a program has its own copy of a template.
bool isRepeat(const OccupancyAnswer& a, const OccupancyAnswer& b) {
  return a.kernel && b.kernel && a.kernel->symbol == b.kernel->symbol &&
         a.registers == b.registers && a.sharedBytes == b.sharedBytes && a.threads == b.threads;
}

class Lister {
public:
  Lister(const OccupancyOptions& options, const std::string& file)
      : options_(options), file_(file) {}

  std::vector<OccupancyAnswer> list(const models::Model& model,
                                    const profile::LaunchQuestion& question) {
    const auto [programs, isNew] = programs_.try_emplace(model.target());
    if (isNew) programs->second = loadDeviceCode(file_, model.target(), options_.nvccFlags);
    std::vector<OccupancyAnswer> answers;
    bool hasKernels = false;
    for (const auto& program : programs->second) {
      machine::LoadedProgram loaded(program, memory_);
      for (const std::string_view name : kernelNames(*program)) {
        hasKernels = true;
        if (!isWanted(name)) continue;
        OccupancyAnswer answer = profile::calculate(model, question, *loaded.kernel(name));
        if (std::ranges::none_of(answers,
                                 [&](const auto& other) { return isRepeat(answer, other); }))
          answers.push_back(std::move(answer));
      }
    }
    if (!hasKernels) fail(ErrorKind::InvalidInput, "{} has no kernels", file_);
    if (answers.empty()) {
      fail(ErrorKind::InvalidInput, "no kernel in {} matches --kernel; leave it out to list them",
           file_);
    }
    return answers;
  }

private:
  bool isWanted(std::string_view name) const {
    const auto matches = [&](const std::string& pattern) { return matchesFunction(pattern, name); };
    return options_.kernels.empty() || std::ranges::any_of(options_.kernels, matches);
  }

  const OccupancyOptions& options_;
  const std::string& file_;
  machine::Memory memory_;
  std::map<unsigned, Programs> programs_;
};

} // namespace

int execute(const OccupancyOptions& options) {
  checkCombination(options);
  const profile::LaunchQuestion question = questionIn(options);
  const std::vector<const models::Model*> models = modelsIn(options);
  std::optional<OutputFile> json;
  if (options.json) json.emplace(*options.json, "the report");
  if (json && options.file && json->is(*options.file))
    fail(ErrorKind::InvalidInput, "--json would overwrite {}; give it another file", *options.file);

  std::optional<Lister> lister;
  if (options.file) lister.emplace(options, *options.file);
  report::OccupancyReport report{HEDDLE_VERSION, question.block.has_value()};
  for (const models::Model* model : models) {
    report.devices.push_back({.name = model->name,
                              .product = model->product,
                              .multiprocessors = model->multiprocessors,
                              .mostWarps = model->threadsPerMultiprocessor / model->warpSize,
                              .mostBlocks = model->blocksPerMultiprocessor,
                              .answers = lister
                                             ? lister->list(*model, question)
                                             : std::vector{profile::calculate(*model, question)}});
  }
  if (options.json != "-") std::fputs(occupancyText(report).c_str(), stdout);
  std::fflush(stdout);
  if (json) json->write(occupancyJson(report));
  return 0;
}

} // namespace heddle::cli
