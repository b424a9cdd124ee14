// Code from before Volta passes values between a warp's lanes through memory with no barrier. That
// is a race, but it works in lock step, and so must not be run a part of a warp at a time.
#pragma once

#include "ir/shapes.h"

namespace heddle::jit {

/// Whether, with no barrier between, one lane may read what another writes. Different parameters
/// are taken to point to different arrays.
bool mayRelyOnLockStep(const ir::Function& function, const ir::Shapes& shapes);

/// Whether a program with no race could tell from this instruction which threads ran it first.
bool showsOrder(const ir::Inst& inst, bool isUsed);

} // namespace heddle::jit
