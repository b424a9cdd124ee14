// CuPy, Numba and Triton give the driver cubins, whose PTX has lost its source lines if it is there
// at all. The whole PTX is found again by the cubin's bytes, and so outlives any client's cache.
#pragma once

#include "ptx/bytes.h"

#include <string>
#include <vector>

namespace heddle::clients {

/// What a cubin was made from.
struct Compiled {
  std::string name, source;       ///< As NVRTC was given them; otherwise empty.
  std::vector<std::string> texts; ///< The PTX of each module.
};

/// Stores it in the cache, if there is one. Throws if it cannot be written.
void keepPtx(const ptx::Bytes& cubin, const Compiled& compiled);

/// The PTX of each of its modules: whole if that can be found, or else as the cubin carries it.
/// Throws Error{InvalidImage}.
std::vector<std::string> ptxOfCubin(const ptx::Bytes& cubin);

/// Says it once.
void warnOfLostLines(const std::exception& cause);

} // namespace heddle::clients
