// The interface that halves and bfloats have in common. cuda_fp16.h and cuda_bf16.h each include
// this once, having defined:
//
//   HEDDLE_FORMAT                     the format's arithmetic, from formats.h
//   HEDDLE_SCALAR, HEDDLE_PAIR        the two types, and with _RAW their plain structs
//   HEDDLE_OTHER                      the other format's scalar
//   HEDDLE_NAMED(before, after)       a name with the format's word between two parts
//   HEDDLE_ATOMIC_TYPE                its name in PTX, if the target adds it atomically
//   HEDDLE_CONVERTS                   if the scalar converts to and from other numbers
//   HEDDLE_SCALAR_OPERATORS           if it has operators; HEDDLE_PAIR_OPERATORS likewise

#include "formats.h"

#include "types.h"

#include "conversions.h"

#include "arithmetic.h"

#ifdef __CUDA__
#include "device_only.h"
#endif

#undef HEDDLE_FORMAT
#undef HEDDLE_SCALAR
#undef HEDDLE_SCALAR_RAW
#undef HEDDLE_PAIR
#undef HEDDLE_PAIR_RAW
#undef HEDDLE_OTHER
#undef HEDDLE_NAMED
#undef HEDDLE_ATOMIC_TYPE
#undef HEDDLE_CONVERTS
#undef HEDDLE_SCALAR_OPERATORS
#undef HEDDLE_PAIR_OPERATORS
#undef HEDDLE_BITS
#undef HEDDLE_FROM_BITS
#undef HEDDLE_FLOAT
#undef HEDDLE_FROM_FLOAT
