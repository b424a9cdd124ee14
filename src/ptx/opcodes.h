// Tells a mistake from an instruction that Heddle merely lacks.
#pragma once

#include "ptx/module.h"

namespace heddle::ptx {

/// Whether the opcode is sure not to be one of the module's version of PTX.
bool isInvented(std::string_view opcode, const Module& module);

} // namespace heddle::ptx
