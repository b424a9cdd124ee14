// The device runtime's functions for a grid's barrier. CUDA C++ has that barrier in its headers,
// but Numba calls these.
#pragma once

#include "ptx/module.h"

namespace heddle::isa {

/// Defines them, in PTX.
const ptx::Module& gridGroupModule();

} // namespace heddle::isa
