// Turns the address of an access into host pointers, and checks it: once for an address that is
// linear in the lane, and on the whole vector otherwise.
#pragma once

#include "jit/emit/transfer.h"
#include "jit/emit/values.h"

namespace heddle::jit {

struct CheckedAddress {
  Pointers pointers;
  Value* passes = nullptr; ///< Null if the access is known to be good.
};

/// In global memory, or generic. Failing says only that the quick way will not do.
CheckedAddress checkGlobalAddress(Gang& gang, Values& values, uint32_t site);

/// The least that can check a site with an `array`. If it fails, `checkGlobalAddress` may pass.
CheckedAddress checkIndexInArray(Gang& gang, Values& values, uint32_t site);

/// An offset in shared, local or parameter memory. Failing means that an active lane faults. The
/// pointers are those of a space that is not interleaved.
CheckedAddress checkOffset(Gang& gang, Values& values, const Site& site);

/// Puts a site's addresses as the slow path takes them, and returns the scalar part.
Value* passAddresses(Gang& gang, Values& values, const Site& site);

} // namespace heddle::jit
