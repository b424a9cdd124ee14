// CUDA's keywords. A compiler that is not compiling CUDA sees nothing in their place, so that one
// header can serve a program's .cu and .cpp files.
//
// The guards of the public headers have CUDA's names, since programs test them to learn what has
// been included.
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __CUDA__

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// Clang has no attributes for these, so `heddle cc` looks for their marks in its output.
#ifdef __HEDDLE_CC__
#define __managed__ __attribute__((device, section("heddle.managed")))
#define __cluster_dims__(...) __attribute__((annotate("heddle.cluster_dims", ##__VA_ARGS__)))
#define __maxnreg__(registers) __attribute__((annotate("heddle.maxnreg", registers)))
#else
#define __managed__ __attribute__((device, unavailable("compile with `heddle cc`")))
#define __cluster_dims__(...) __attribute__((unavailable("compile with `heddle cc`")))
#endif

// Without the attribute, a thread that takes the parameter's address gets that of an equal copy.
#if __has_attribute(grid_constant)
#define __grid_constant__ __attribute__((grid_constant))
#elif defined(__HEDDLE_CC__) && defined(__CUDA_ARCH__)
#define __grid_constant__ __attribute__((annotate("heddle.grid_constant")))
#else
#define __grid_constant__
#endif

#else

// Programs that also build without CUDA often define these themselves.
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
#ifndef __managed__
#define __managed__
#endif
#ifndef __cluster_dims__
#define __cluster_dims__(...)
#endif
#ifndef __grid_constant__
#define __grid_constant__
#endif

#endif

#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__(bytes) __align__(bytes)

// Hints to NVIDIA's optimiser, which change no result.
#define __inline_hint__
#ifndef __maxnreg__
#define __maxnreg__(registers)
#endif
#define __nv_pure__

#define __device_builtin__
#define __cudart_builtin__
#define CUDARTAPI
#define CUDART_CB

// A function of our headers has no lines of its own, so that findings name its caller's.
#ifdef __clang__
#define HEDDLE_API_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define HEDDLE_API_INLINE __inline__ __attribute__((always_inline, artificial))
#endif

#ifdef __cplusplus
#define HEDDLE_DEFAULT(value) = value
#else
#define HEDDLE_DEFAULT(value)
#endif

#endif
