// Lanes meet at a Collective only if they pass the same mask. So some may have to wait there for a
// member that is beside them, but has come to meet others first. This rules that out where it can.
#pragma once

#include "ir/shapes.h"

namespace heddle::ir {

/// Whether any two lanes at a Collective are sure to pass one mask, or else not to name each other.
bool masksAgree(const Function& function, const Shapes& shapes, Dim3 block, const Inst& collective);

/// Whether lanes that have stayed together up to a terminator may go on from it at different times,
/// as it is a Collective at which their masks may disagree.
bool mayPartAt(const Function& function, const Shapes& shapes, Dim3 block, BlockId id);

} // namespace heddle::ir
