// A float that is out of an integer's range converts as under nvcc: it saturates at 32 or 64 bits,
// and a narrower type takes the low bits. LLVM's plain conversion would leave the result undefined,
// so clang is asked for its saturating intrinsics, which the optimiser folds to those values.
#pragma once

#include "toolchain/cc/text.h"

namespace heddle::toolchain {

/// Before the optimiser: makes each conversion one of 32 bits at least.
void widenConversions(Lines& lines);

/// After it: PTX's own instruction saturates, and the back end would add comparisons to it.
/// Throws Error{Unsupported} if one of 128 bits is left.
std::string lowerConversions(std::string_view ir);

} // namespace heddle::toolchain
