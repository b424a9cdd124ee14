// Packs PTX into a fatbin.
#pragma once

#include "toolchain/cc/targets.h"

#include <span>
#include <string>
#include <string_view>

namespace heddle::toolchain {

/// There is a text for each target. `options` are those for the assembler.
std::string writeFatbin(std::span<const Target> targets, std::span<const std::string> texts,
                        std::string_view options);

} // namespace heddle::toolchain
