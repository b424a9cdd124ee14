// CuPy and Numba cache cubins. Those made without Heddle have no PTX, and those that the virtual
// GPU links have nothing else, so no two of these kinds of run may share a cache.
#pragma once

namespace heddle::clients {

/// Sets the variables that give the command caches of its own: within those that the user chose,
/// or else within Heddle's.
void separateCaches(bool realGpu);

} // namespace heddle::clients
