// The PTX of a cubin that nvJitLink made. The cubin has a copy, without source lines, of what the
// linker compiled itself, and nothing of an input whose machine code it took ready-made.
#pragma once

#include "ptx/bytes.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace heddle::clients {

struct LinkInput {
  uint32_t type = 0; ///< An nvJitLinkInputType, which may say only "any".
  std::string name, bytes;
};

/// Whether it is LTO IR, or a container that has that for each of its modules.
bool holdsLtoIr(const LinkInput& input);

/// A text for each module. If the link was optimised, `optimised` is the PTX of its LTO IR, or else
/// empty if that could not be had. Warns of each input that the virtual GPU cannot run.
std::vector<std::string> linkedPtx(const ptx::Bytes& cubin, std::span<const LinkInput> inputs,
                                   const std::optional<std::string>& optimised);

} // namespace heddle::clients
