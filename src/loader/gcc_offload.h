// GCC's runtime packs the arrays of a construct into one allocation, where the checker cannot see
// an overrun from one into the next. So each array gets a data region of its own around the
// construct. That means the same in OpenACC and in OpenMP, and gives it an allocation of its own.
#pragma once

#include <link.h>

namespace heddle::loader {

/// Does nothing unless the object is libgomp, under `heddle check`. Nothing may have bound to it
/// yet.
void separateArrays(const link_map& object);

} // namespace heddle::loader
