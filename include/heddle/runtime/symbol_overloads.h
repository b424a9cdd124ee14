// C++ overloads that only CUDA sources have. Most take a __device__ variable or a kernel by name.
#pragma once

#define HEDDLE_SYMBOL ((const void*)__builtin_addressof(symbol))

template <class T> HEDDLE_OVERLOAD cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return ::cudaGetSymbolAddress(pointer, HEDDLE_SYMBOL);
}

template <class T> HEDDLE_OVERLOAD cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return ::cudaGetSymbolSize(bytes, HEDDLE_SYMBOL);
}

template <class T>
HEDDLE_OVERLOAD cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes,
                                   size_t offset = 0,
                                   cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(HEDDLE_SYMBOL, from, bytes, offset, kind);
}

template <class T>
HEDDLE_OVERLOAD
cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                        cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(HEDDLE_SYMBOL, from, bytes, offset, kind, stream);
}

template <class T>
HEDDLE_OVERLOAD cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                     cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, HEDDLE_SYMBOL, bytes, offset, kind);
}

template <class T>
HEDDLE_OVERLOAD
cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, HEDDLE_SYMBOL, bytes, offset, kind, stream);
}

template <class T>
HEDDLE_OVERLOAD cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                               const cudaGraphNode_t* dependencies,
                                               size_t dependencyCount, const T& symbol,
                                               const void* from, size_t bytes, size_t offset,
                                               cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, dependencies, dependencyCount, HEDDLE_SYMBOL,
                                          from, bytes, offset, kind);
}

template <class T>
HEDDLE_OVERLOAD cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                 const cudaGraphNode_t* dependencies,
                                                 size_t dependencyCount, void* to, const T& symbol,
                                                 size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, dependencies, dependencyCount, to,
                                            HEDDLE_SYMBOL, bytes, offset, kind);
}

template <class T>
HEDDLE_OVERLOAD cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T& symbol,
                                                     const void* from, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsToSymbol(node, HEDDLE_SYMBOL, from, bytes, offset, kind);
}

template <class T>
HEDDLE_OVERLOAD cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to,
                                                       const T& symbol, size_t bytes, size_t offset,
                                                       cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, HEDDLE_SYMBOL, bytes, offset, kind);
}

template <class T>
HEDDLE_OVERLOAD cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                         const T& symbol, const void* from,
                                                         size_t bytes, size_t offset,
                                                         cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, node, HEDDLE_SYMBOL, from, bytes, offset,
                                                    kind);
}

template <class T>
HEDDLE_OVERLOAD cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t exec,
                                                           cudaGraphNode_t node, void* to,
                                                           const T& symbol, size_t bytes,
                                                           size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, node, to, HEDDLE_SYMBOL, bytes, offset,
                                                      kind);
}

#undef HEDDLE_SYMBOL

template <class T>
HEDDLE_OVERLOAD cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}

template <class T>
HEDDLE_OVERLOAD cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class T> HEDDLE_OVERLOAD cudaFuncSetCacheConfig(T* kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, preference);
}

template <class T>
HEDDLE_OVERLOAD cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig banks) {
  return ::cudaFuncSetSharedMemConfig((const void*)kernel, banks);
}

template <class T> HEDDLE_OVERLOAD cudaFuncGetName(const char** name, T* kernel) {
  return ::cudaFuncGetName(name, (const void*)kernel);
}

template <class T> HEDDLE_OVERLOAD cudaGetKernel(cudaKernel_t* handle, T* kernel) {
  return ::cudaGetKernel(handle, (const void*)kernel);
}

template <class T>
HEDDLE_OVERLOAD cudaLibraryGetGlobal(T** pointer, size_t* bytes, cudaLibrary_t library,
                                     const char* name) {
  return ::cudaLibraryGetGlobal((void**)pointer, bytes, library, name);
}

template <class T>
HEDDLE_OVERLOAD cudaLibraryGetManaged(T** pointer, size_t* bytes, cudaLibrary_t library,
                                      const char* name) {
  return ::cudaLibraryGetManaged((void**)pointer, bytes, library, name);
}

template <class T>
HEDDLE_OVERLOAD cudaLibraryGetUnifiedFunction(T** function, cudaLibrary_t library,
                                              const char* name) {
  return ::cudaLibraryGetUnifiedFunction((void**)function, library, name);
}

// CUDA 11's form.
HEDDLE_OVERLOAD cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                    cudaGraphNode_t* errorNode, cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
  const cudaError_t error = ::cudaGraphExecUpdate(exec, graph, &info);
  if (errorNode) *errorNode = info.errorNode;
  if (result) *result = info.result;
  return error;
}

// The user object owns what `new` made.
template <class T>
HEDDLE_OVERLOAD cudaUserObjectCreate(cudaUserObject_t* object, T* owned, unsigned references,
                                     unsigned flags) {
  const cudaHostFn_t destroy = [](void* pointer) { delete static_cast<T*>(pointer); };
  return ::cudaUserObjectCreate(object, owned, destroy, references, flags);
}

template <class T>
HEDDLE_OVERLOAD cudaUserObjectCreate(cudaUserObject_t* object, T* owned, unsigned references,
                                     cudaUserObjectFlags flags) {
  return ::cudaUserObjectCreate(object, owned, references, static_cast<unsigned>(flags));
}
