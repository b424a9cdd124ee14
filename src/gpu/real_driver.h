// Calls into the real driver, past this layer's own hooks.
#pragma once

#include <cuda.h>

#include <atomic>
#include <string_view>

namespace heddle::gpu {

/// Null if the driver has no such symbol.
void* realSymbol(const char* name);

/// A driver function, looked up at its first call. One that the driver lacks is not supported.
template <class Signature> class RealFunction;
template <class... Parameters> class RealFunction<CUresult(Parameters...)> {
public:
  constexpr explicit RealFunction(const char* name) : name_(name) {}

  CUresult operator()(Parameters... arguments) {
    void* address = address_.load(std::memory_order_relaxed);
    if (!address) address_ = address = realSymbol(name_);
    if (!address) return CUDA_ERROR_NOT_SUPPORTED;
    return reinterpret_cast<CUresult (*)(Parameters...)>(address)(arguments...);
  }

private:
  const char* name_;
  std::atomic<void*> address_{};
};

/// Such as "CUDA_ERROR_INVALID_VALUE".
const char* nameOf(CUresult result);
/// Throws Error{System}, or Error{OutOfMemory}, with the name of a result other than success.
void require(CUresult result, std::string_view attempt);

} // namespace heddle::gpu

#define HEDDLE_SYMBOL_OF(function) #function

/// The driver's `function`, in the version that cuda.h names. The layer's own calls must keep to
/// those that the drivers of CUDA 12.4 have.
#define HEDDLE_REAL(function) HEDDLE_REAL_AS(function, HEDDLE_SYMBOL_OF(function))

/// The same under an older symbol of the same type.
#define HEDDLE_REAL_AS(function, symbol)                                                           \
  ([]() -> auto& {                                                                                 \
    static constinit ::heddle::gpu::RealFunction<decltype(::function)> real(symbol);               \
    return real;                                                                                   \
  }())
