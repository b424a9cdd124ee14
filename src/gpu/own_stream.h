// A short-lived stream for Heddle's own copies, which wait for none of the program's work.
#pragma once

#include "gpu/real_driver.h"

namespace heddle::gpu {

/// In the current context. Its functions throw as `require` does.
class OwnStream {
public:
  OwnStream() {
    require(HEDDLE_REAL(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING), "make a stream");
  }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
  ~OwnStream() { HEDDLE_REAL(cuStreamDestroy)(stream_); }

  // Both return once the copy has ended.
  void fetch(void* to, CUdeviceptr from, size_t bytes, std::string_view attempt) const {
    copy(reinterpret_cast<CUdeviceptr>(to), from, bytes, attempt);
  }
  void send(CUdeviceptr to, const void* from, size_t bytes, std::string_view attempt) const {
    copy(to, reinterpret_cast<CUdeviceptr>(from), bytes, attempt);
  }

private:
  void copy(CUdeviceptr to, CUdeviceptr from, size_t bytes, std::string_view attempt) const {
    require(HEDDLE_REAL(cuMemcpyAsync)(to, from, bytes, stream_), attempt);
    require(HEDDLE_REAL(cuStreamSynchronize)(stream_), attempt);
  }

  CUstream stream_ = nullptr;
};

} // namespace heddle::gpu
