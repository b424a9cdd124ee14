#include "gpu/check/replay/recording.h"

#include "gpu/modules/device.h"
#include "gpu/real_driver.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

/// A kernel's header can stand in for its block's size, and make its grid one of clusters.
void applyDirectives(const ptx::Function& entry, replay::Recording& recording) {
  if (const ptx::Directive* size = entry.directive("reqntid"); size && recording.block == Dim3{}) {
    const auto along = [&](size_t axis) {
      return axis < size->values.size() ? static_cast<uint32_t>(size->values[axis]) : 1;
    };
    recording.block = {along(0), along(1), along(2)};
  }
  if (entry.directive("blocksareclusters")) {
    const Dim3 grid = recording.grid, cluster = recording.cluster.value_or(Dim3{});
    recording.grid = {grid.x * cluster.x, grid.y * cluster.y, grid.z * cluster.z};
  }
}

uint64_t limitOf(CUlimit which) {
  size_t value = 0;
  require(HEDDLE_REAL(cuCtxGetLimit)(&value, which), "read the context's limits");
  return value;
}

} // namespace

uint32_t indexOf(const ptx::Module& module, const ptx::Program& program) {
  const auto modules = program.modules();
  return static_cast<uint32_t>(
      std::ranges::find(modules, &module, &std::unique_ptr<ptx::Module>::get) - modules.begin());
}

replay::Recording record(const Launch& launch, const Replays::Candidate& candidate) {
  const Kernel& kernel = *candidate.kernel;
  const CUdevice device = launch.queue.context.device;
  replay::Recording recording{
      .module = indexOf(*kernel.entry.module, *kernel.program),
      .kernel = std::string(kernel.entry->name),
      .grid = launch.grid,
      .block = launch.block,
      .cluster = kernel.clusterOf(launch),
      .cooperative = launch.isCooperative(),
      .dynamicSharedBytes = launch.dynamicSharedBytes,
      .arguments = {reinterpret_cast<const char*>(candidate.arguments.data()),
                    candidate.arguments.size()},
      .call = candidate.call,
      .multiprocessors = attributeOf(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .threadsPerMultiprocessor =
          attributeOf(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .blocksPerMultiprocessor =
          attributeOf(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
      .clockKilohertz = attributeOf(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .stackBytes = limitOf(CU_LIMIT_STACK_SIZE),
      .heapBytes = limitOf(CU_LIMIT_MALLOC_HEAP_SIZE)};
  applyDirectives(*kernel.entry.entity, recording);
  return recording;
}

} // namespace heddle::gpu
