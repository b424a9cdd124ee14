#include "gpu/check/memory/workspace.h"

#include "base/bits.h"
#include "gpu/check/device/abi.h"
#include "gpu/patience.h"
#include "gpu/real_driver.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

constexpr uint64_t pinnedBlockBytes = 4 << 20, pinnedAlignment = 64;
constexpr unsigned mostPinnedBlocks = 32;

uint64_t memoryOf(CUdevice device) {
  size_t bytes = 0;
  HEDDLE_REAL(cuDeviceTotalMem)(&bytes, device);
  return bytes;
}

uint64_t quarantineBudget(uint64_t deviceBytes) {
  return std::min<uint64_t>(deviceBytes / 64, 1 << 30);
}

} // namespace

Workspace::Workspace(const Context& in, Progress& progress)
    : context(in), deviceBytes(memoryOf(in.device)), heap(in, progress),
      plain(quarantineBudget(deviceBytes)), pooled(quarantineBudget(deviceBytes)) {}

std::optional<Queue> Workspace::side() {
  if (!side_) {
    // With the highest priority, its work gets in between the blocks of a long kernel.
    const InContext inside(context);
    int lowest = 0, highest = 0;
    HEDDLE_REAL(cuCtxGetStreamPriorityRange)(&lowest, &highest);
    if (HEDDLE_REAL(cuStreamCreateWithPriority)(&side_, CU_STREAM_NON_BLOCKING, highest) !=
        CUDA_SUCCESS)
      return std::nullopt;
  }
  return Queue{context, side_, ~0ULL, Queue::Kind::NonBlocking};
}

bool Workspace::awaitSide() {
  const InContext inside(context);
  CUresult result = CUDA_SUCCESS;
  const auto isDone = [&] {
    return (result = HEDDLE_REAL(cuStreamQuery)(side_)) != CUDA_ERROR_NOT_READY;
  };
  sideIsStuck_ = !(sideIsStuck_ ? isDone() : awaitPatiently(isDone));
  return result == CUDA_SUCCESS;
}

std::span<uint8_t> Workspace::takePinned(uint64_t bytes) {
  const uint64_t room = alignUp(bytes, pinnedAlignment);
  std::optional<uint64_t> start = freePinned_.take(room, pinnedAlignment);
  if (!start && pinnedBlocks_ < mostPinnedBlocks) {
    const InContext inside(context);
    void* block = nullptr;
    if (HEDDLE_REAL(cuMemHostAlloc)(&block, pinnedBlockBytes, 0) != CUDA_SUCCESS) return {};
    ++pinnedBlocks_;
    // No copy may run from one block into the next, so their free ranges must not join.
    freePinned_.add({reinterpret_cast<uint64_t>(block), pinnedBlockBytes - pinnedAlignment});
    start = freePinned_.take(room, pinnedAlignment);
  }
  return start ? std::span(reinterpret_cast<uint8_t*>(*start), bytes) : std::span<uint8_t>();
}

void Workspace::giveBack(std::span<uint8_t> pinned) {
  freePinned_.add(
      {reinterpret_cast<uint64_t>(pinned.data()), alignUp(pinned.size(), pinnedAlignment)});
}

std::span<const uint8_t> Workspace::definedCodes() {
  if (definedCodes_.empty()) {
    definedCodes_ = takePinned(1 << 20);
    std::ranges::fill(definedCodes_, abi::defined);
  }
  return definedCodes_;
}

} // namespace heddle::gpu
