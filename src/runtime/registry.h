// The kernels and variables that a program's constructors register, by their host addresses. A
// binary reaches the driver only when something in it is first used.
#pragma once

#include "runtime/cuda_api.h"

#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace heddle::runtime {

struct Binary {
  struct ManagedVariable {
    void** hostPointer; ///< Host code reaches the variable through this.
    const char* name;
  };

  const void* image = nullptr;
  CUlibrary library = nullptr;
  int loadedBy = 0; ///< The process.
  std::vector<ManagedVariable> managed;
};

struct DeviceRange {
  CUdeviceptr address = 0;
  size_t bytes = 0;
};

/// Safe to use from several threads. Whatever may load a binary needs a current context.
class Registry {
public:
  static Registry& get();

  Binary* addBinary(const void* image);
  void removeBinary(Binary* binary);
  /// Names live in the program, for as long as their binary does.
  void addKernel(Binary* binary, const void* hostFunction, const char* name);
  void addVariable(Binary* binary, const void* hostVariable, const char* name);
  void addManagedVariable(Binary* binary, void** hostPointer, const char* name);

  /// Also points host code at the managed variables.
  void load(Binary* binary);
  /// For when a reset has made the driver forget them.
  void rebindManagedVariables();

  /// Null if the address is no kernel's.
  CUkernel kernel(const void* hostFunction);
  /// The address that the program knows a function by; its handle if it was not registered.
  const void* hostAddressOf(CUfunction function);
  /// Refuses with cudaErrorInvalidSymbol.
  DeviceRange variable(const void* hostVariable);

private:
  struct Entry {
    Binary* binary = nullptr;
    const char* name = nullptr;
    CUkernel kernel = nullptr;
  };
  /// Binaries that instantiate the same template register the same address; the first one counts.
  using Entries = std::multimap<const void*, Entry>;

  std::mutex mutex_;
  std::set<Binary*> binaries_;
  Entries kernels_, variables_;
};

/// In the current context. `function` is a kernel's host address, a cudaKernel_t or a
/// cudaFunction_t.
CUfunction functionFor(const void* function);

} // namespace heddle::runtime
