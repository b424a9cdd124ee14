// The PTX of a cubin that nvJitLink made. The cubin has a copy, without source lines, of what the
// linker compiled itself, and nothing of an input whose machine code it took ready-made.
#pragma once

#include "ptx/bytes.h"

#include <span>
#include <string>
#include <vector>

namespace heddle::clients {

struct LinkInput {
  uint32_t type = 0; ///< An nvJitLinkInputType, which may say only "any".
  std::string name, bytes;
};

/// Whether it is LTO IR, or a container with some.
bool holdsLtoIr(const LinkInput& input);

/// A text for each module. `optimised` is the PTX that the linker makes of all the LTO IR, if any.
/// Warns of each input that the virtual GPU cannot run.
std::vector<std::string> linkedPtx(const ptx::Bytes& cubin, std::span<const LinkInput> inputs,
                                   const std::string& optimised);

} // namespace heddle::clients
