#include "driver/image.h"

#include "base/error.h"
#include "base/files.h"
#include "base/input_limits.h"
#include "check/checker.h"
#include "clients/kept_ptx.h"
#include "clients/pools.h"
#include "driver/driver.h"
#include "driver/progress.h"
#include "driver/status.h"
#include "ptx/source.h"

#include <cstring>
#include <dlfcn.h>
#include <fstream>

namespace heddle::driver {
namespace {

void write(const JitOptions::Log& log, std::string_view text) {
  if (log.buffer == nullptr || log.room == 0) return;
  const size_t written = text.copy(log.buffer, log.room - 1);
  log.buffer[written] = '\0';
  *log.length = reinterpret_cast<void*>(written);
}

void answer(const JitOptions& options, Clock::time_point start, std::string_view error) {
  write(options.information, "");
  write(options.errors, error);
  const float elapsed = std::chrono::duration<float, std::milli>(Clock::now() - start).count();
  if (options.milliseconds != nullptr)
    std::memcpy(static_cast<void*>(options.milliseconds), &elapsed, sizeof elapsed);
}

bool startsText(int first) { return first == '/' || first == '.' || (first > 0 && first <= ' '); }

ProgramPointer load(ptx::Image image, const models::Model& model, JitOptions options) {
  const Driver* driver = Driver::ifUsable();
  image.keepsAllCubins = driver != nullptr && driver->settings.profile.has_value();
  image.maxRegisters = options.maxRegisters;
  image.ptxOfCubin = clients::ptxOfCubin;
  if (driver != nullptr && driver->checker)
    if (const auto notice = clients::missingHookNotice())
      driver->checker->findings.log().notice(*notice);
  ProgramPointer program;
  withLogs(options, [&] {
    program = ptx::loadProgram(image, model.target());
    if (startsText(*static_cast<const unsigned char*>(image.data)))
      for (const auto& module : program->modules()) checkEarly(*module);
  });
  return program;
}

} // namespace

JitOptions::JitOptions(unsigned count, const CUjit_option* names, void** values) {
  require(count == 0 || (names != nullptr && values != nullptr));
  for (unsigned i = 0; i < count; ++i) {
    Log& log = names[i] <= CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ? information : errors;
    switch (names[i]) {
    case CU_JIT_MAX_REGISTERS:
      if (const auto most = static_cast<unsigned>(reinterpret_cast<uintptr_t>(values[i])))
        maxRegisters = most;
      break;
    case CU_JIT_WALL_TIME: milliseconds = &values[i]; break;
    case CU_JIT_INFO_LOG_BUFFER:
    case CU_JIT_ERROR_LOG_BUFFER: log.buffer = static_cast<char*>(values[i]); break;
    case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
    case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
      log.room = static_cast<unsigned>(reinterpret_cast<uintptr_t>(values[i]));
      log.length = &values[i];
      break;
    case CU_JIT_GLOBAL_SYMBOL_COUNT:
      if (values[i] != nullptr) unimplemented("CU_JIT_GLOBAL_SYMBOL_NAMES");
      break;
    default: break;
    }
  }
}

void withLogs(const JitOptions& options, const std::function<void()>& work) {
  const auto start = Clock::now();
  try {
    work();
  } catch (const Error& error) {
    answer(options, start, error.what());
    throw;
  }
  answer(options, start, "");
}

ProgramPointer loadFromMemory(const void* image, const models::Model& model, JitOptions options) {
  require(image != nullptr);
  Dl_info owner{};
  const bool embedded = dladdr(image, &owner) != 0 && owner.dli_fname && *owner.dli_fname != '\0';
  return load({image, std::nullopt, embedded ? owner.dli_fname : "module"}, model, options);
}

std::string readImageFile(const char* path) {
  require(path != nullptr);
  // Only a fatbin, which has code for many GPUs, may be larger than PTX may.
  std::error_code hasNoSize;
  if (const uintmax_t size = std::filesystem::file_size(path, hasNoSize);
      !hasNoSize && size > limit::ptxBytes && startsText(std::ifstream(path).get()))
    ptx::Source::checkSize(size, path);
  std::optional<std::string> bytes = readFile(path);
  require(bytes.has_value(), CUDA_ERROR_FILE_NOT_FOUND);
  return std::move(bytes).value_or("");
}

ProgramPointer loadFromFile(const char* path, const models::Model& model, JitOptions options) {
  const std::string bytes = readImageFile(path);
  return load({bytes.data(), bytes.size(), path}, model, options);
}

} // namespace heddle::driver
