#include "profile/routine_profile.h"

#include "base/stable_sort.h"
#include "profile/kernel/model/demands.h"
#include "profile/kernel/model/dram_time.h"

#include <map>

namespace heddle::profile {
namespace {

using report::Counter;

struct Unit {
  Resource resource;
  Counter counter;
  double multiplyAdds; ///< In a cycle, on one multiprocessor.
};

/// A GPU that has no tensor cores for a format does that work in single precision.
Unit unitFor(Arithmetic kind, const models::Model& gpu) {
  const models::Units& units = gpu.performance.units;
  const double tensor = std::max(units.tensor, units.tensorWarpgroup);
  const auto tensorCores = [&](double share) {
    return Unit{Resource::Tensor, Counter::TensorFlops, tensor * share};
  };
  if (kind == Arithmetic::Double) return {Resource::Fp64, Counter::Fp64Flops, units.fp64};
  if (tensor > 0 && kind == Arithmetic::Tensor16) return tensorCores(1);
  if (tensor > 0 && kind == Arithmetic::Tensor8 && gpu.target() >= 75) return tensorCores(2);
  if (tensor > 0 && kind == Arithmetic::Tensor32 && gpu.target() >= 80) return tensorCores(0.5);
  return {Resource::Fp32, Counter::Fp32Flops, units.fp32};
}

} // namespace

void RoutineWork::add(const Operand& operand) {
  const uint64_t bytes = operand.shape.elements() * operand.elementBytes;
  if (operand.use != Operand::Use::Write) readBytes += bytes;
  if (operand.writes()) writtenBytes += bytes;
}

report::KernelProfile profileRoutine(std::string_view name, const RoutineWork& work,
                                     const models::Model& gpu) {
  report::KernelProfile profile{.symbol = std::string(name), .isLibraryCall = true};
  std::map<Resource, double> busyUs;
  busyUs[Resource::Dram] =
      dramNanoseconds(gpu.performance.dram, real(work.readBytes), real(work.writtenBytes)) / 1e3;

  for (size_t kind = 0; kind < arithmeticKinds; ++kind) {
    const double operations = work.operations.at(kind);
    if (operations == 0) continue;
    const Unit unit = unitFor(static_cast<Arithmetic>(kind), gpu);
    if (unit.multiplyAdds == 0)
      return {.symbol = profile.symbol,
              .cannotRun = "it has no double precision",
              .isLibraryCall = true};
    profile.counters[unit.counter] += static_cast<uint64_t>(operations);
    busyUs[unit.resource] +=
        operations / (2 * unit.multiplyAdds * gpu.multiprocessors * gpu.clockKilohertz / 1e3);
  }
  profile.counters[Counter::DramReadBytes] = work.readBytes;
  profile.counters[Counter::DramWriteBytes] = work.writtenBytes;

  const auto& [busiest, us] =
      *std::ranges::max_element(busyUs, {}, [](const auto& entry) { return entry.second; });
  profile.launchUs = gpu.performance.launch.kernelUs;
  profile.us = profile.launchUs + us;
  profile.bottleneck = us < profile.launchUs ? "launch" : nameOf(busiest);
  for (const auto& [resource, each] : busyUs)
    profile.utilisations.push_back({std::string(nameOf(resource)), 100 * each / profile.us});
  stableSort(profile.utilisations, std::greater(), &report::Utilisation::percent);
  profile.notes = {"a library call is timed by a roofline, from its textbook arithmetic and the "
                   "size of its operands; NVIDIA's own kernels often take longer"};
  return profile;
}

} // namespace heddle::profile
