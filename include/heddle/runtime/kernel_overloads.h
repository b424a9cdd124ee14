// C++ overloads that take a kernel as the function that it is, and the search for a block size.
#pragma once

template <class T>
HEDDLE_OVERLOAD cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                 size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream);
}

template <class T>
HEDDLE_OVERLOAD cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                            size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, sharedBytes,
                                       stream);
}

#if __cplusplus >= 201103L
namespace __heddle {
// Given the kernel's parameter types, a call of this converts each argument as a launch must.
template <class... Parameters>
HEDDLE_OVERLOAD launch_with(const cudaLaunchConfig_t* launch, const void* kernel,
                            Parameters... values) {
  void* arguments[] = {(void*)__builtin_addressof(values)..., nullptr};
  return ::cudaLaunchKernelExC(launch, kernel, arguments);
}
} // namespace __heddle

template <class... Parameters, class... Arguments>
HEDDLE_OVERLOAD cudaLaunchKernelEx(const cudaLaunchConfig_t* launch, void (*kernel)(Parameters...),
                                   Arguments&&... arguments) {
  static_assert(sizeof...(Parameters) == sizeof...(Arguments),
                "the kernel takes another number of arguments");
  return __heddle::launch_with<Parameters...>(launch, (const void*)kernel,
                                              static_cast<Arguments&&>(arguments)...);
}

template <class... Arguments>
HEDDLE_OVERLOAD cudaLaunchKernelEx(const cudaLaunchConfig_t* launch, const cudaKernel_t kernel,
                                   Arguments&&... arguments) {
  return __heddle::launch_with<Arguments&...>(launch, kernel, arguments...);
}
#endif

template <class T>
HEDDLE_OVERLOAD cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int blockSize,
                                                              size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, blockSize,
                                                         sharedBytes);
}

template <class T>
HEDDLE_OVERLOAD
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel, int blockSize,
                                                       size_t sharedBytes, unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                                  blockSize, sharedBytes, flags);
}

template <class T>
HEDDLE_OVERLOAD cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, T* kernel,
                                                          int blocks, int blockSize) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, (const void*)kernel, blocks,
                                                     blockSize);
}

template <class T>
HEDDLE_OVERLOAD cudaOccupancyMaxPotentialClusterSize(int* clusterSize, T* kernel,
                                                     const cudaLaunchConfig_t* launch) {
  return ::cudaOccupancyMaxPotentialClusterSize(clusterSize, (const void*)kernel, launch);
}

template <class T>
HEDDLE_OVERLOAD cudaOccupancyMaxActiveClusters(int* clusters, T* kernel,
                                               const cudaLaunchConfig_t* launch) {
  return ::cudaOccupancyMaxActiveClusters(clusters, (const void*)kernel, launch);
}

// The largest of the block sizes that put most threads on a multiprocessor, and the grid that then
// fills the device. The sizes tried are the limit and the whole numbers of warps below it.
template <class SharedBytes, class T>
HEDDLE_OVERLOAD
cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* gridSize, int* blockSize, T kernel,
                                                        SharedBytes sharedBytesFor, int limit = 0,
                                                        unsigned flags = 0) {
  if (!gridSize || !blockSize || !kernel) return cudaErrorInvalidValue;
  int device = 0, multiprocessors = 0, warp = 0;
  cudaFuncAttributes attributes;
  cudaError_t error = ::cudaGetDevice(&device);
  if (!error)
    error = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  if (!error) error = ::cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device);
  if (!error) error = ::cudaFuncGetAttributes(&attributes, (const void*)kernel);
  if (error) return error;
  if (limit == 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;

  int bestSize = 0, bestBlocks = 0;
  for (int size = limit; size > 0; size = (size - 1) / warp * warp) {
    int blocks = 0;
    error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        &blocks, (const void*)kernel, size, sharedBytesFor(size), flags);
    if (error) return error;
    if (blocks * size <= bestBlocks * bestSize) continue;
    bestSize = size;
    bestBlocks = blocks;
  }
  *gridSize = bestBlocks * multiprocessors;
  *blockSize = bestSize;
  return cudaSuccess;
}

template <class SharedBytes, class T>
HEDDLE_OVERLOAD cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* gridSize, int* blockSize,
                                                               T kernel, SharedBytes sharedBytesFor,
                                                               int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel,
                                                                   sharedBytesFor, limit);
}

namespace __heddle {
struct FixedBytes {
  size_t bytes;
  size_t operator()(int) const { return bytes; }
};
} // namespace __heddle

template <class T>
HEDDLE_OVERLOAD cudaOccupancyMaxPotentialBlockSizeWithFlags(int* gridSize, int* blockSize, T kernel,
                                                            size_t sharedBytes = 0, int limit = 0,
                                                            unsigned flags = 0) {
  const __heddle::FixedBytes fixed = {sharedBytes};
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel,
                                                                   fixed, limit, flags);
}

template <class T>
HEDDLE_OVERLOAD cudaOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, T kernel,
                                                   size_t sharedBytes = 0, int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeWithFlags(gridSize, blockSize, kernel, sharedBytes,
                                                       limit);
}
