#include "driver/status.h"

#include "base/error.h"
#include "base/log.h"
#include "base/log_once.h"
#include "driver/checked_errors.h"
#include "driver/log_callbacks.h"

#include <new>

namespace heddle::driver {
namespace {

struct Refusal : std::exception {
  explicit Refusal(CUresult code) : code(code) {}
  CUresult code;
};

CUresult codeFor(ErrorKind kind) {
  switch (kind) {
  case ErrorKind::InvalidInput: return CUDA_ERROR_INVALID_VALUE;
  case ErrorKind::InvalidImage: return CUDA_ERROR_INVALID_IMAGE;
  case ErrorKind::NoPtx: return CUDA_ERROR_NO_BINARY_FOR_GPU;
  case ErrorKind::InvalidPtx: return CUDA_ERROR_INVALID_PTX;
  case ErrorKind::Unsupported: return CUDA_ERROR_NOT_SUPPORTED;
  case ErrorKind::OutOfMemory: return CUDA_ERROR_OUT_OF_MEMORY;
  case ErrorKind::System: return CUDA_ERROR_OPERATING_SYSTEM;
  case ErrorKind::Internal: break;
  }
  return CUDA_ERROR_UNKNOWN;
}

CUresult codeOf(const std::exception& exception) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&exception)) return refusal->code;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  logOnce(logError, exception.what());
  tellLogCallbacks(exception.what());
  giveReason(exception.what());
  const auto* error = dynamic_cast<const Error*>(&exception);
  return error != nullptr ? codeFor(error->kind()) : CUDA_ERROR_UNKNOWN;
}

} // namespace

void refuse(CUresult code) { throw Refusal(code); }

void unimplemented(std::string_view what) {
  logUnimplemented(what);
  refuse(CUDA_ERROR_NOT_SUPPORTED);
}

CUresult statusOf(const std::exception& exception) {
  const CUresult code = codeOf(exception);
  noteRefusal(code);
  return code;
}

} // namespace heddle::driver
