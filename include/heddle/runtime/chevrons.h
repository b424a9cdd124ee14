// What clang makes of kernel<<<...>>>(...): it calls __cudaPushCallConfiguration, and then a stub
// that takes the configuration back and calls cudaLaunchKernel.
#pragma once

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM

// The stub calls the plain name whatever the macros say, so the default stream is named for it.
#pragma push_macro("cudaLaunchKernel")
#undef cudaLaunchKernel
extern "C" cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream);
#pragma pop_macro("cudaLaunchKernel")

extern "C" unsigned
__heddle_push_configuration(dim3 grid, dim3 block, size_t sharedBytes,
                            cudaStream_t stream) __asm__("__cudaPushCallConfiguration");

static HEDDLE_API_INLINE unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block,
                                                              size_t sharedBytes = 0,
                                                              cudaStream_t stream = 0) {
  return __heddle_push_configuration(grid, block, sharedBytes,
                                     stream ? stream : cudaStreamPerThread);
}

#else

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes = 0,
                                                cudaStream_t stream = 0);

#endif
