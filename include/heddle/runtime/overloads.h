// C++ overloads that take typed pointers, or arguments that the C call has under another name.
#pragma once

// A kernel that uses an overload of a call that kernels cannot make gets an error that names it.
#ifdef __CUDACC_RDC__
#define HEDDLE_OVERLOAD static HEDDLE_API_INLINE __host__ __device__ cudaError_t
#else
#define HEDDLE_OVERLOAD static HEDDLE_API_INLINE cudaError_t
#endif

HEDDLE_OVERLOAD cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

HEDDLE_OVERLOAD cudaMallocHost(void** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc(pointer, bytes, flags);
}

HEDDLE_OVERLOAD cudaMallocAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(pointer, bytes, pool, stream);
}

// CUDA 11's form. Nothing is written to the node or the log.
HEDDLE_OVERLOAD cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, cudaGraphNode_t*,
                                     char*, size_t) {
  return ::cudaGraphInstantiateWithFlags(exec, graph, 0);
}

template <class T> HEDDLE_OVERLOAD cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc((void**)pointer, bytes);
}

template <class T>
HEDDLE_OVERLOAD cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)pointer, pitch, width, height);
}

template <class T>
HEDDLE_OVERLOAD cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)pointer, bytes, flags);
}

template <class T> HEDDLE_OVERLOAD cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return ::cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T> HEDDLE_OVERLOAD cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
HEDDLE_OVERLOAD cudaHostGetDevicePointer(T** onDevice, void* onHost, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)onDevice, onHost, flags);
}

template <class T> HEDDLE_OVERLOAD cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)pointer, bytes, stream);
}

template <class T>
HEDDLE_OVERLOAD cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
HEDDLE_OVERLOAD cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                        cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
HEDDLE_OVERLOAD cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t bytes = 0,
                                         unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, bytes, flags);
}

// Each batch also has a form with one location, or one set of attributes, for all its members.
#define HEDDLE_PREFETCH_BATCH(name)                                                                \
  template <class T>                                                                               \
  HEDDLE_OVERLOAD name(T** pointers, size_t* sizes, size_t count, cudaMemLocation* locations,      \
                       size_t* locationStarts, size_t locationCount, unsigned long long flags,     \
                       cudaStream_t stream) {                                                      \
    return ::name((void**)pointers, sizes, count, locations, locationStarts, locationCount, flags, \
                  stream);                                                                         \
  }                                                                                                \
  template <class T>                                                                               \
  HEDDLE_OVERLOAD name(T** pointers, size_t* sizes, size_t count, cudaMemLocation location,        \
                       unsigned long long flags, cudaStream_t stream) {                            \
    size_t start = 0;                                                                              \
    return ::name((void**)pointers, sizes, count, &location, &start, 1, flags, stream);            \
  }
HEDDLE_PREFETCH_BATCH(cudaMemPrefetchBatchAsync)
HEDDLE_PREFETCH_BATCH(cudaMemDiscardAndPrefetchBatchAsync)
#undef HEDDLE_PREFETCH_BATCH

template <class T, class U>
HEDDLE_OVERLOAD cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* sizes,
                                     size_t count, cudaMemcpyAttributes* attributes,
                                     size_t* attributeStarts, size_t attributeCount,
                                     cudaStream_t stream) {
  return ::cudaMemcpyBatchAsync((void* const*)to, (const void* const*)from, sizes, count,
                                attributes, attributeStarts, attributeCount, stream);
}

template <class T, class U>
HEDDLE_OVERLOAD cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* sizes,
                                     size_t count, cudaMemcpyAttributes attributes,
                                     cudaStream_t stream) {
  size_t start = 0;
  return ::cudaMemcpyBatchAsync((void* const*)to, (const void* const*)from, sizes, count,
                                &attributes, &start, 1, stream);
}
