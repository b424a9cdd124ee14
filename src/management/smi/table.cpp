// What nvidia-smi shows when it has no options.
#include "base/log.h"
#include "management/smi/answers.h"
#include "management/smi/fields.h"

#include <fmt/format.h>

namespace heddle::management {
namespace {

constexpr size_t leftWidth = 41, middleWidth = 24, rightWidth = 22;
constexpr size_t wholeWidth = leftWidth + middleWidth + rightWidth + 2, nameWidth = 25;

std::string rule(char end, char line, char joint) {
  return end + std::string(leftWidth, line) + joint + std::string(middleWidth, line) + joint +
         std::string(rightWidth, line) + end + '\n';
}

std::string row(std::string_view text) { return fmt::format("| {:<{}}|\n", text, wholeWidth - 1); }

std::string row(std::string_view left, std::string_view middle, std::string_view right) {
  return fmt::format("| {:<{}} | {:>{}} | {:>{}} |\n", left, leftWidth - 2, middle, middleWidth - 2,
                     right, rightWidth - 2);
}

std::string rowsOf(const Gpu& gpu) {
  std::string product = printable(gpu.model.product);
  if (product.size() > nameWidth) product = product.substr(0, nameWidth - 3) + "...";
  return row(fmt::format("{:>3}  {:<{}}      Off", gpu.index, product, nameWidth),
             gpu.busId() + " Off", gpu.hasEcc() ? "0" : "Off") +
         row("N/A   N/A    P0             N/A  /  N/A",
             fmt::format("0MiB / {:>6}MiB", gpu.model.memoryBytes >> 20),
             fmt::format("0% {:>12.12}", gpu.computeMode().name)) +
         row("     [Heddle virtual]", "", "N/A") + rule('+', '-', '+');
}

} // namespace

std::string tableOf(const Selection& selection) {
  const std::string edge = rule('+', '-', '-');
  std::string text = timeNow("%a %b %e %H:%M:%S %Y\n") + edge +
                     row(fmt::format("NVIDIA-SMI {0:<22} Driver Version: {0:<14} CUDA Version: {1}",
                                     driverVersion, cudaVersionText())) +
                     rule('+', '-', '+');
  text += row("GPU  Name                 Persistence-M", "Bus-Id          Disp.A",
              "Volatile Uncorr. ECC") +
          row("Fan  Temp   Perf          Pwr:Usage/Cap", "Memory-Usage", "GPU-Util  Compute M.") +
          row("", "", "MIG M.") + rule('|', '=', '+');
  for (const Gpu& gpu : selection.gpus) text += rowsOf(gpu);
  return text + '\n' + edge + row("Processes:") + rule('|', '=', '=') +
         row(" No running processes found") + edge +
         "\nThese GPUs are virtual: Heddle runs their kernels on this machine's CPU.\n";
}

} // namespace heddle::management
