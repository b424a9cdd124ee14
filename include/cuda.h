// CUDA 13.0's driver API, for C and C++.
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#define CUDA_VERSION 13000
#define CUDAAPI
#define CUDA_CB

#include <stdint.h>
#include <stdlib.h>

#include "heddle/driver/versions.h"
#include "heddle/uuid.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "heddle/driver/per_thread.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

// A part uses the types of those above it.
// clang-format off
#include "heddle/driver/handles.h"
#include "heddle/driver/errors.h"
#include "heddle/driver/process.h"
#include "heddle/driver/devices.h"
#include "heddle/driver/contexts.h"
#include "heddle/driver/peers.h"
#include "heddle/driver/memory.h"
#include "heddle/driver/virtual_memory.h"
#include "heddle/driver/pools.h"
#include "heddle/driver/copies.h"
#include "heddle/driver/arrays.h"
#include "heddle/driver/textures.h"
#include "heddle/driver/tensor_maps.h"
#include "heddle/driver/launch_attributes.h"
#include "heddle/driver/streams.h"
#include "heddle/driver/modules.h"
#include "heddle/driver/kernels.h"
#include "heddle/driver/interop.h"
#include "heddle/driver/graphs.h"
#include "heddle/driver/graph_nodes.h"
#include "heddle/driver/deprecated.h"
// clang-format on

#ifdef __cplusplus
}
#endif

#endif
