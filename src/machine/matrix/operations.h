// The tensor-core operations, which ir/matrix.h describes. All 32 lanes take part. Those that
// return a bool return false after a fault.
#pragma once

#include "ir/matrix.h"
#include "machine/operations.h"

namespace heddle::machine {

void multiplyRegisters(const Operation& operation);
void multiplyQuarters(const Operation& operation);
bool multiplyWarpgroup(const Operation& operation);
void beginWarpgroups(const Operation& operation);

bool moveFragment(const Operation& operation);
bool moveRows(const Operation& operation);
void transposeTile(const Operation& operation);

} // namespace heddle::machine
