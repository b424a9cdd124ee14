#include "runtime/registry.h"

#include "runtime/current.h"

#include <memory>
#include <pthread.h>
#include <unistd.h>

namespace heddle::runtime {
namespace {

CUresult bindManagedVariables(const Binary& binary) {
  for (const auto& [hostPointer, name] : binary.managed) {
    const CUresult result =
        cuLibraryGetManaged(addressIn(hostPointer), nullptr, binary.library, name);
    // The linker may have dropped a variable that no kernel uses.
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_FOUND) return result;
  }
  return CUDA_SUCCESS;
}

CUlibrary libraryOf(Binary& binary) {
  if (binary.library != nullptr) return binary.library;
  check(cuLibraryLoadData(&binary.library, binary.image, nullptr, nullptr, 0, nullptr, nullptr, 0));
  binary.loadedBy = getpid();
  if (const CUresult result = bindManagedVariables(binary); result != CUDA_SUCCESS) {
    cuLibraryUnload(std::exchange(binary.library, nullptr));
    check(result);
  }
  return binary.library;
}

DeviceRange lookUp(Binary& binary, const char* name) {
  DeviceRange range;
  const CUresult result = cuLibraryGetGlobal(&range.address, &range.bytes, libraryOf(binary), name);
  require(result != CUDA_ERROR_NOT_FOUND, cudaErrorInvalidSymbol);
  check(result);
  return range;
}

} // namespace

Registry& Registry::get() {
  // It outlives global destructors. A child that is forked while another thread uses it could never
  // have the lock, not even to exit, and so starts afresh.
  static Registry* registry = [] {
    pthread_atfork(nullptr, nullptr, [] {
      if (registry == nullptr) return;
      if (const std::unique_lock lock(registry->mutex_, std::try_to_lock); !lock)
        registry = new Registry();
    });
    return new Registry();
  }();
  return *registry;
}

Binary* Registry::addBinary(const void* image) {
  const std::lock_guard lock(mutex_);
  return *binaries_.insert(new Binary{image}).first;
}

void Registry::removeBinary(Binary* binary) {
  const std::lock_guard lock(mutex_);
  if (binaries_.erase(binary) == 0) return;
  const std::unique_ptr<Binary> owned(binary);
  for (Entries* entries : {&kernels_, &variables_})
    std::erase_if(*entries, [&](const auto& entry) { return entry.second.binary == binary; });
  // A forked child cannot use CUDA, and is not to be told so just for exiting.
  if (binary->library != nullptr && binary->loadedBy == getpid()) cuLibraryUnload(binary->library);
}

void Registry::addKernel(Binary* binary, const void* hostFunction, const char* name) {
  const std::lock_guard lock(mutex_);
  kernels_.emplace(hostFunction, Entry{binary, name});
}

void Registry::addVariable(Binary* binary, const void* hostVariable, const char* name) {
  const std::lock_guard lock(mutex_);
  variables_.emplace(hostVariable, Entry{binary, name});
}

void Registry::addManagedVariable(Binary* binary, void** hostPointer, const char* name) {
  const std::lock_guard lock(mutex_);
  binary->managed.push_back({hostPointer, name});
}

void Registry::load(Binary* binary) {
  const std::lock_guard lock(mutex_);
  require(binaries_.contains(binary));
  libraryOf(*binary);
}

void Registry::rebindManagedVariables() {
  const std::lock_guard lock(mutex_);
  for (const Binary* binary : binaries_)
    if (binary->library != nullptr) bindManagedVariables(*binary);
}

CUkernel Registry::kernel(const void* hostFunction) {
  const std::lock_guard lock(mutex_);
  const auto found = kernels_.lower_bound(hostFunction);
  if (found == kernels_.end() || found->first != hostFunction) return nullptr;
  Entry& entry = found->second;
  if (entry.kernel == nullptr)
    check(cuLibraryGetKernel(&entry.kernel, libraryOf(*entry.binary), entry.name));
  return entry.kernel;
}

const void* Registry::hostAddressOf(CUfunction function) {
  const std::lock_guard lock(mutex_);
  for (const auto& [address, entry] : kernels_) {
    CUfunction found = nullptr;
    if (entry.kernel != nullptr && cuKernelGetFunction(&found, entry.kernel) == CUDA_SUCCESS &&
        found == function)
      return address;
  }
  return function;
}

DeviceRange Registry::variable(const void* hostVariable) {
  const std::lock_guard lock(mutex_);
  require(hostVariable != nullptr, cudaErrorInvalidSymbol);
  const auto found = variables_.lower_bound(hostVariable);
  if (found != variables_.end() && found->first == hostVariable)
    return lookUp(*found->second.binary, found->second.name);
  // The host's name for a managed variable stands for the variable itself.
  for (Binary* binary : binaries_)
    for (const auto& [hostPointer, name] : binary->managed)
      if (*hostPointer == hostVariable) return lookUp(*binary, name);
  refuse(cudaErrorInvalidSymbol);
}

CUfunction functionFor(const void* function) {
  require(function != nullptr, cudaErrorInvalidDeviceFunction);
  void* handle = const_cast<void*>(function);
  CUkernel kernel = Registry::get().kernel(function);
  CUfunction found = nullptr;
  const CUresult result =
      cuKernelGetFunction(&found, kernel ? kernel : static_cast<CUkernel>(handle));
  if (result != CUDA_ERROR_INVALID_HANDLE) {
    check(result);
    return found;
  }
  CUmodule module = nullptr;
  found = static_cast<CUfunction>(handle);
  require(cuFuncGetModule(&module, found) == CUDA_SUCCESS, cudaErrorInvalidDeviceFunction);
  return found;
}

} // namespace heddle::runtime
