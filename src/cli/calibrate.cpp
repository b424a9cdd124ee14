// `heddle calibrate`: measures a real GPU and writes its model.
#include "base/error.h"
#include "base/log.h"
#include "base/output_file.h"
#include "calibrate/benchmarks.h"
#include "calibrate/card_model.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/probe.h"
#include "toolchain/nvcc.h"

#include <charconv>

namespace heddle::cli {
namespace {

unsigned gpuIndex(const std::string& text) {
  unsigned index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail(ErrorKind::InvalidInput, "--gpu-index is '{}'; it takes a whole number, from 0", text);
  }
  return index;
}

calibrate::Card findCard(unsigned index) {
  try {
    return describeRealGpu(index);
  } catch (const Error& error) {
    fail(
        error.kind(),
        "`heddle calibrate` measures a real NVIDIA GPU, and found none ({}); check the driver with "
        "`nvidia-smi`, or use a model that `heddle devices` lists",
        error.what());
  }
}

} // namespace

int execute(const CalibrateOptions& options) {
  if (options.output.empty()) fail(ErrorKind::InvalidInput, "--output needs a value");
  const OutputFile output(options.output, "the model");
  const models::Model* chosen = options.base ? &models::findModel(*options.base) : nullptr;
  const calibrate::Card card = findCard(gpuIndex(options.gpuIndex));
  const models::Model& base = chosen ? *chosen : calibrate::nearestModel(card);

  logNote(fmt::format("compiling the benchmarks for {}", card.name));
  const toolchain::Program program =
      calibrate::buildBenchmarks(card, toolchain::nvccCandidates(ownToolkit()));
  logNote("measuring; leave the GPU otherwise idle");
  const std::string measurements = calibrate::runBenchmarks(program, card, base.name);
  const std::string model = calibrate::cardModel(card, base, measurements);
  for (const std::string& omission : calibrate::omissions(measurements)) {
    logNote(fmt::format("{}; its value is from {}", omission, base.name));
  }

  output.write(model);
  if (options.output != "-") logNote(fmt::format("wrote {}, which --device takes", options.output));
  return 0;
}

} // namespace heddle::cli
