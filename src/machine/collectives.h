// Shuffles, votes and reductions among the lanes of a warp.
#pragma once

#include "machine/frames.h"

namespace heddle::machine {

/// The operands of a Collective, for each lane.
struct CollectiveOperands {
  uint64_t members[warpSize], values[warpSize], sources[warpSize];
};

/// Writes the result of each lane in `present`, which are all that take part.
void exchange(ir::CollectiveKind kind, const CollectiveOperands& operands, LaneMask present,
              uint32_t* results);

/// The lanes of `present` whose members have exited, or are there too with the same mask.
LaneMask agreeingLanes(const CollectiveOperands& operands, LaneMask present, LaneMask live);

/// The lanes of `present` whose members have exited, or are among these with any mask.
LaneMask satisfiedLanes(const CollectiveOperands& operands, LaneMask present, LaneMask live);

} // namespace heddle::machine
