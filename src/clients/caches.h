// CuPy and Numba cache cubins. Those made without Heddle have no PTX, and those that the virtual
// GPU links have nothing else, so no two of these kinds of run may share a cache.
// Triton's cubins serve everywhere, but its cache also has what autotuning chose by a CPU's times.
#pragma once

namespace heddle::clients {

/// Sets the variables that give the command caches of its own: within those that the user chose,
/// or else within Heddle's.
void separateCaches(bool realGpu);

} // namespace heddle::clients
