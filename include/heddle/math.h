// The device's math library, as inline code that becomes ordinary PTX.
#pragma once

#include "device/c_library.h"

// The host's share of these must survive -ffast-math.
#ifndef __CUDA_ARCH__
#pragma float_control(precise, on, push)
#endif

#include "math/bessel.h"
#include "math/error_function.h"
#include "math/exact.h"
#include "math/gamma.h"
#include "math/roots.h"

#ifndef __CUDA_ARCH__
#pragma float_control(pop)
#endif

#include "math/names.h"

// What clang calls to multiply and divide complex numbers.
#include <__clang_cuda_complex_builtins.h>
