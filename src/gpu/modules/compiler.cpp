#include "gpu/modules/compiler.h"

#include "base/cache/store.h"
#include "base/error.h"
#include "base/settings.h"
#include "gpu/modules/assembler_fault.h"
#include "gpu/modules/device.h"
#include "gpu/queue.h"

#include <array>
#include <dlfcn.h>

namespace heddle::gpu {
namespace {

/// All but the PTX that the code depends on. The driver's file has its release in its name.
std::string describeCompiler() {
  const CUdevice device = currentContext().value_or(Context{}).device;
  int version = 0;
  HEDDLE_REAL(cuDriverGetVersion)(&version);
  Dl_info driver{.dli_fname = ""};
  dladdr(realSymbol("cuDriverGetVersion"), &driver);
  std::error_code ignored;
  return fmt::format("sm_{} {} {}\n", targetOf(device), version,
                     std::filesystem::canonical(driver.dli_fname, ignored).filename().string());
}

/// With no `level` of optimisation, it has the highest.
CUresult link(std::string& ptx, std::string& cubin, std::optional<uintptr_t> level = {}) {
  CUjit_option option = CU_JIT_OPTIMIZATION_LEVEL;
  void* value = reinterpret_cast<void*>(level.value_or(0));
  CUlinkState state = nullptr;
  CUresult result = HEDDLE_REAL(cuLinkCreate)(level ? 1 : 0, &option, &value, &state);
  if (result != CUDA_SUCCESS) return result;
  result = HEDDLE_REAL(cuLinkAddData)(state, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "probes",
                                      0, nullptr, nullptr);
  void* data = nullptr;
  size_t bytes = 0;
  if (result == CUDA_SUCCESS) result = HEDDLE_REAL(cuLinkComplete)(state, &data, &bytes);
  if (result == CUDA_SUCCESS) cubin.assign(static_cast<const char*>(data), bytes);
  HEDDLE_REAL(cuLinkDestroy)(state);
  return result;
}

/// A program's cubins run on a driver that is older than its toolkit, which its PTX does not. But
/// that PTX seldom uses what is new in it.
bool lowerVersion(std::string& ptx) {
  constexpr std::string_view directive = ".version ";
  const size_t at = directive.size();
  if (!ptx.starts_with(directive) || ptx.compare(at, 3, "8.1") <= 0 || ptx[at + 1] != '.')
    return false;
  if (ptx[at + 2]-- == '0') {
    --ptx[at];
    ptx[at + 2] = '9';
  }
  return true;
}

} // namespace

std::string compile(std::string ptx) {
  const std::string key = describeCompiler() + ptx + '\0';
  const cache::Store store(cacheFolder(), cache::gpuCode);
  if (auto cubin = store.find(key)) return std::move(*cubin);
  std::string cubin;
  CUresult result = link(ptx, cubin);
  while (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION && lowerVersion(ptx))
    result = link(ptx, cubin);
  if (result != CUDA_SUCCESS) return ptx;
  for (const uintptr_t level : {1, 0})
    if (losesIndex(cubin)) require(link(ptx, cubin, level), "compile the probes");
  store.keep(key, cubin);
  return cubin;
}

CUmodule load(const std::string& image) {
  std::array<char, 1024> log{};
  std::array names{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  const CUresult result = HEDDLE_REAL(cuModuleLoadDataEx)(&module, image.c_str(), names.size(),
                                                          names.data(), values.data());
  if (const std::string_view said = log.data(); result != CUDA_SUCCESS && !said.empty())
    fail(ErrorKind::Unsupported, "the driver could not compile the probes ({})",
         said.substr(0, said.find('\n')));
  require(result, "load the probes");
  return module;
}

CUmodule loadOwnModule(std::string_view ptx) { return load(compile(std::string(ptx))); }

} // namespace heddle::gpu
