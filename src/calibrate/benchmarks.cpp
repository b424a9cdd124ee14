#include "calibrate/benchmarks.h"

#include "base/error.h"
#include "base/process.h"

namespace heddle::calibrate {
namespace {

struct Source {
  const char *name, *text;
};

constexpr Source sources[] = {
#include "calibrate/sources.inc"
};

constexpr unsigned oldestTarget = 75, hopper = 90;

/// With PTX, for a driver that cannot use the machine code.
std::string architectureFlag(unsigned target) {
  const char* suffix = target == hopper ? "a" : ""; // Only sm_90a has `wgmma`.
  return fmt::format("-gencode=arch=compute_{0}{1},code=[sm_{0}{1},compute_{0}{1}]", target,
                     suffix);
}

std::string lastLine(std::string text) {
  while (text.ends_with('\n')) text.pop_back();
  return text.substr(text.rfind('\n') + 1);
}

} // namespace

toolchain::Program buildBenchmarks(const Card& card,
                                   const std::vector<std::filesystem::path>& compilers) {
  if (card.target() < oldestTarget) {
    fail(ErrorKind::Unsupported,
         "{} has compute capability {}.{}, and CUDA 13 compiles only for 7.5 and later; start from "
         "a model that `heddle devices` lists instead",
         card.name, card.target() / 10, card.target() % 10);
  }
  const TemporaryFolder folder;
  for (const auto& [name, text] : sources) replaceFile(folder.path() / name, text);
  // A program of clang's would link our driver, and so measure the CPU.
  return toolchain::compile({.source = folder.path() / "main.cu",
                             .flags = {"--compiler=nvcc", "-O2", architectureFlag(card.target())},
                             .compilers = compilers});
}

std::string runBenchmarks(const toolchain::Program& program, const Card& card,
                          const std::string& baseName) {
  const ToolResult result = runTool({program.path, baseName, std::to_string(card.index)});
  const size_t sections = result.output.find("\n[");
  if (!result.succeeded || sections == std::string::npos) {
    fail(ErrorKind::System,
         "the benchmarks stopped on {}, after saying '{}'; check with `nvidia-smi` that the GPU is "
         "idle and that its driver supports CUDA 13",
         card.name, lastLine(result.output));
  }
  return result.output.substr(sections);
}

} // namespace heddle::calibrate
