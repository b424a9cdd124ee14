// All that device code may use without including anything.
#pragma once

// Under clang, CCCL takes this for the compiler's version, and expects it without cuda.h.
#define CUDA_VERSION 13000

// First, since <new> defines the device's operators in terms of its malloc and free.
#include "device/c_library.h"

#include "device/atomics.h"
#include "device/clusters.h"
#include "device/integers.h"
#include "device/memory.h"
#include "device/ordered_atomics.h"
#include "device/simd.h"
#include "device/surfaces.h"
#include "device/synchronisation.h"
#include "device/textures.h"
#include "device/variables.h"
#include "device/warp.h"

#include "math.h"
