#include "gpu/modules/demand.h"

#include "base/bits.h"
#include "gpu/modules/device.h"
#include "machine/register_limit.h"

#include <algorithm>
#include <utility>

namespace heddle::gpu {
namespace {

Dim3 extentOf(CUdevice device, CUdevice_attribute x, CUdevice_attribute y, CUdevice_attribute z) {
  return {attributeOf(device, x), attributeOf(device, y), attributeOf(device, z)};
}

bool isWithin(Dim3 extent, Dim3 most) {
  return extent.x != 0 && extent.y != 0 && extent.z != 0 && extent.x <= most.x &&
         extent.y <= most.y && extent.z <= most.z;
}

} // namespace

Limits::Limits(CUdevice device)
    : grid(extentOf(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)),
      block(extentOf(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                     CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)),
      multiprocessors(std::max(attributeOf(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), 1U)),
      registers(attributeOf(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)),
      sharedBytes(
          std::max(attributeOf(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                   attributeOf(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK))) {}

uint32_t residentBlocks(CUfunction function, uint32_t threads, uint32_t dynamicSharedBytes) {
  int blocks = 0;
  const CUresult result = HEDDLE_REAL(cuOccupancyMaxActiveBlocksPerMultiprocessor)(
      &blocks, function, static_cast<int>(threads), dynamicSharedBytes);
  return result == CUDA_SUCCESS ? blocks : 0;
}

std::optional<Demand> demandOf(const Launch& launch, const Kernel& kernel, const Limits& limits,
                               bool mayWait) {
  const auto own = [&](CUfunction_attribute which) -> int64_t {
    return attributeOf(kernel.function, which);
  };
  if (!isWithin(launch.grid, limits.grid) || !isWithin(launch.block, limits.block) ||
      std::cmp_greater(launch.block.volume(), own(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)) ||
      launch.dynamicSharedBytes > own(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) ||
      !kernel.hasArguments(launch))
    return std::nullopt;

  Demand demand{.threads = static_cast<uint32_t>(launch.block.volume()),
                .dynamicSharedBytes = launch.dynamicSharedBytes,
                .carveout =
                    static_cast<int>(own(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT))};
  // A kernel that has a size of its own may be launched with none.
  if (kernel.entry->directive("reqntid") != nullptr)
    demand.threads = *machine::boundOnThreads(*kernel.entry.entity);

  constexpr uint64_t portableCluster = 8;
  const uint64_t cluster = kernel.clusterOf(launch).value_or(Dim3{}).volume();
  if (cluster == 0) return std::nullopt;
  if (!launch.isCooperative() && !mayWait && cluster <= portableCluster) return demand;

  const uint32_t held = residentBlocks(kernel.function, demand.threads, demand.dynamicSharedBytes);
  if (held == 0) return demand; // The driver will not say.
  const uint64_t needed = ceilDiv(launch.grid.volume(), limits.multiprocessors);
  if (needed > held && launch.isCooperative()) return std::nullopt;
  // Clusters do not spread evenly, and only the original's own share is sure to be enough.
  if (needed <= held || cluster > portableCluster)
    demand.blocks = std::max<uint32_t>(cluster > 1 ? held : needed, 1);
  return demand;
}

uint32_t registersFor(const Demand& demand, const Limits& limits) {
  // Each quarter of a multiprocessor has registers for its own warps, which get them in eights.
  constexpr uint32_t quarters = 4, warpSize = 32, step = 8;
  const uint64_t warps = ceilDiv(ceilDiv(demand.threads, warpSize) * demand.blocks, quarters);
  return std::min<uint64_t>(limits.registers / quarters / warpSize / warps / step * step,
                            mostRegisters);
}

} // namespace heddle::gpu
