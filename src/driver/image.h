// Reads what programs pass to cuModuleLoad*, cuLibraryLoad* and their like.
#pragma once

#include "driver/cuda_api.h"
#include "models/model.h"
#include "ptx/image.h"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace heddle::driver {

using ProgramPointer = std::shared_ptr<const ptx::Program>;

/// Most tune NVIDIA's compiler and mean nothing here; those that ask for logs are answered.
struct JitOptions {
  struct Log {
    char* buffer = nullptr;
    size_t room = 0;
    void** length = nullptr; ///< Told the room, and is told how much was written.
  };

  JitOptions() = default;
  JitOptions(unsigned count, const CUjit_option* names, void** values);

  Log information, errors;
  void** milliseconds = nullptr;
  std::optional<uint32_t> maxRegisters;
};

/// Runs `work`, and fills in the logs with its error or with nothing.
void withLogs(const JitOptions& options, const std::function<void()>& work);

/// Throws Error{InvalidPtx} for a mistake in a function's body, unless the module is large.
void checkEarly(const ptx::Module& module);

/// Throws if there is none, or if it is PTX past the limit.
std::string readImageFile(const char* path);

ProgramPointer loadFromMemory(const void* image, const models::Model& model,
                              JitOptions options = {});
ProgramPointer loadFromFile(const char* path, const models::Model& model, JitOptions options = {});

} // namespace heddle::driver
