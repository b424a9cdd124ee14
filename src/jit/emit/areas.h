// Tells LLVM that shared memory and the frames of registers never overlap. A loop over a block's
// gangs can then read a tile that they have in common once, before it starts. The idle lanes of a
// vector reach past shared memory only as far as `machine::sharedMargin`, which lies between them.
#pragma once

#include "jit/emit/gang.h"

namespace heddle::jit {

/// Marks the finished code's loads and stores. One that may be in either area stays unmarked.
void separateAreas(Gang& gang);

} // namespace heddle::jit
