// CUDA 13.0's runtime API, for C and C++.
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __DEVICE_TYPES_H__
#define __SURFACE_TYPES_H__
#define __TEXTURE_TYPES_H__

#define CUDART_VERSION 13000

#include <limits.h>
#include <stddef.h>

#include "heddle/uuid.h"
#include "vector_types.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "heddle/runtime/per_thread.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

// A part uses the types of those above it.
// clang-format off
#include "heddle/runtime/handles.h"
#include "heddle/runtime/errors.h"
#include "heddle/runtime/devices.h"
#include "heddle/runtime/device_properties.h"
#include "heddle/runtime/peers.h"
#include "heddle/runtime/memory.h"
#include "heddle/runtime/pools.h"
#include "heddle/runtime/copies.h"
#include "heddle/runtime/arrays.h"
#include "heddle/runtime/textures.h"
#include "heddle/runtime/launch_attributes.h"
#include "heddle/runtime/streams.h"
#include "heddle/runtime/kernels.h"
#include "heddle/runtime/interop.h"
#include "heddle/runtime/graphs.h"
#include "heddle/runtime/graph_nodes.h"
// clang-format on

#ifdef __cplusplus
}
#endif

#endif
