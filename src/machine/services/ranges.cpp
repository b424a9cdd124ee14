#include "machine/services/ranges.h"

#include <fmt/core.h>

namespace heddle::machine {

std::byte* searchForRange(BlockFrame& block, Within within, uint64_t address, uint64_t bytes) {
  const Location location = locate(block, 0, ir::Space::Generic, address, bytes);
  const bool allowed =
      location.space == ir::Space::Global ? within != Within::Shared
      : location.space == ir::Space::Shared
          ? within == Within::Shared || within == Within::SharedOrGlobal
          : location.space == ir::Space::Param && within == Within::GlobalOrParameters;
  return allowed ? location.start : nullptr;
}

void refuseRange(const Operation& operation, unsigned lane, const Range& range) {
  constexpr std::string_view spaces[] = {"", "global", "shared", "local", "parameter"};
  constexpr std::string_view places[] = {"shared memory", "global memory",
                                         "shared or global memory",
                                         "global memory or a __grid_constant__ parameter"};
  uint64_t offset = range.address;
  const ir::Space space = resolveSpace(ir::Space::Generic, offset);
  FaultKind kind = FaultKind::IllegalAddress;
  std::string reason;
  if (range.address % range.alignment != 0) {
    kind = FaultKind::MisalignedAddress;
    reason = fmt::format("it must be a multiple of {}", range.alignment);
  } else if (locate(operation.block, 0, ir::Space::Generic, range.address, range.bytes).start) {
    kind = FaultKind::InvalidAddressSpace;
    reason = fmt::format("it must be in {}", places[static_cast<size_t>(range.within)]);
  } else if (space == ir::Space::Global) {
    reason = "it is not all in device memory; check the pointer, the sizes and the strides";
  } else if (space == ir::Space::Shared && offset >> ir::clusterRankShift) {
    reason = "no block of the cluster has that memory; check the rank and the offset";
  } else {
    reason = fmt::format("that memory ends at {:#x}; check the index and the sizes",
                         extentOf(operation.block, space));
  }
  operation.fail(lane, kind,
                 fmt::format("{} address: {} of {} bytes at {:#x} in {} memory; {}",
                             kind == FaultKind::MisalignedAddress ? "misaligned" : "illegal",
                             range.what, range.bytes, offset, spaces[static_cast<size_t>(space)],
                             reason));
}

} // namespace heddle::machine
