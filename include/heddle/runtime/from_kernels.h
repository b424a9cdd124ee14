// The runtime's calls that a kernel can make. Heddle supplies them when it loads the kernel.
#pragma once

extern "C" __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle,
                                                   unsigned value);

// As under nvcc, the others need -rdc=true. They overload the host's calls, and most programs are
// better off with one cudaFree whose address they can take.
#ifdef __CUDACC_RDC__

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

// The labels keep a call's plain name when a macro gives it a twin for the per-thread stream.
extern "C" {
__device__ cudaError_t cudaGetLastError();
__device__ cudaError_t cudaPeekAtLastError();
__device__ const char* cudaGetErrorName(cudaError_t error);
__device__ const char* cudaGetErrorString(cudaError_t error);

__device__ cudaError_t cudaRuntimeGetVersion(int* version);
__device__ cudaError_t cudaGetDeviceCount(int* count);
__device__ cudaError_t cudaGetDevice(int* device);
__device__ cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
__device__ cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit);
__device__ cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference);
__device__ cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks);

__device__ cudaError_t cudaMalloc(void** pointer, size_t bytes);
__device__ cudaError_t cudaFree(void* pointer);
__device__ cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                       cudaMemcpyKind kind,
                                       cudaStream_t stream = 0) __asm__("cudaMemcpyAsync");
__device__ cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from,
                                         size_t fromPitch, size_t width, size_t height,
                                         cudaMemcpyKind kind,
                                         cudaStream_t stream = 0) __asm__("cudaMemcpy2DAsync");
__device__ cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy,
                                         cudaStream_t stream = 0) __asm__("cudaMemcpy3DAsync");
__device__ cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes,
                                       cudaStream_t stream = 0) __asm__("cudaMemsetAsync");
__device__ cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width,
                                         size_t height,
                                         cudaStream_t stream = 0) __asm__("cudaMemset2DAsync");
__device__ cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent extent,
                                         cudaStream_t stream = 0) __asm__("cudaMemset3DAsync");

__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                           unsigned flags = 0) __asm__("cudaStreamWaitEvent");
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t event);
__device__ cudaError_t cudaEventRecord(cudaEvent_t event,
                                       cudaStream_t stream = 0) __asm__("cudaEventRecord");
__device__ cudaError_t
cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = 0,
                         unsigned flags = 0) __asm__("cudaEventRecordWithFlags");

__device__ cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
__device__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                     const void* kernel,
                                                                     int blockSize,
                                                                     size_t sharedBytes);
__device__ cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* kernel, int blockSize, size_t sharedBytes, unsigned flags);

// clang lets no kernel name another, or use <<<...>>>. It can give these the value of a __device__
// variable that points to one.
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block,
                                        unsigned sharedBytes, cudaStream_t stream);
}

#endif
