#include "cli/probe.h"

#include "base/error.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/spelling.h"
#include "loader/names.h"

#include <cuda.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <functional>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace heddle::cli {
namespace {

constexpr const char* squaresPtx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry squares(.param .u64 results) {
  .reg .b32 %index, %square;
  .reg .b64 %base, %address;
  ld.param.u64 %base, [results];
  mov.u32 %index, %tid.x;
  mul.lo.u32 %square, %index, %index;
  mad.wide.u32 %address, %index, 4, %base;
  st.global.u32 [%address], %square;
  ret;
}
)";

/// What `work` returns in a child process. What it throws there is thrown here.
std::string inChild(const std::function<std::string()>& work) {
  std::fflush(stdout);
  int ends[2];
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) fail(ErrorKind::System, "cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    try {
      dprintf(ends[1], "%s", work().c_str());
      _exit(0);
    } catch (const std::exception& error) {
      dprintf(ends[1], "%s", error.what());
      _exit(1);
    }
  }
  close(ends[1]);
  std::string answer = drain(ends[0]);
  const int status = waitFor(child);
  if (WIFSIGNALED(status)) fail(ErrorKind::System, "it crashed: {}", strsignal(WTERMSIG(status)));
  if (status != 0) fail(ErrorKind::System, "{}", answer);
  return answer;
}

class Library {
public:
  explicit Library(const std::filesystem::path& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
    if (!handle_) fail(ErrorKind::System, "{}", dlerror());
  }

  template <class Function, class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const CUresult result = find<Function>(name)(arguments...);
    if (result == CUDA_SUCCESS) return;
    const char* text = nullptr;
    find<decltype(cuGetErrorName)>("cuGetErrorName")(result, &text);
    fail(ErrorKind::System, "{} gave {}", name, text ? text : std::to_string(result));
  }

  template <class Function> Function* find(const char* name) const {
    void* address = dlsym(handle_, name);
    if (!address) fail(ErrorKind::System, "{}", dlerror());
    return reinterpret_cast<Function*>(address);
  }

private:
  void* handle_;
};

// The second step lets cuda.h turn a name into its current version, such as cuMemAlloc_v2.
#define CALL_SYMBOL(library, name, ...) (library).call<decltype(name)>(#name, __VA_ARGS__)
#define CALL(library, name, ...) CALL_SYMBOL(library, name, __VA_ARGS__)

CUdevice firstDevice(const Library& driver) {
  CUdevice device = 0;
  CALL(driver, cuInit, 0U);
  CALL(driver, cuDeviceGet, &device, 0);
  return device;
}

constexpr std::pair<std::string_view, CUdevice_attribute> attributes[] = {
#define KEY(name) {#name, CU_DEVICE_ATTRIBUTE_##name}
#include "models/attributes.inc"
#undef KEY
};

/// Lines that hold its name, its memory and the value of each of `attributes`.
std::string describe(const Library& driver, unsigned index) {
  int count = 0;
  CALL(driver, cuInit, 0U);
  CALL(driver, cuDeviceGetCount, &count);
  if (index >= unsigned(count)) {
    fail(ErrorKind::InvalidInput, "there is no GPU {} among the driver's {}", index, count);
  }
  CUdevice device = 0;
  std::array<char, 256> name{};
  size_t memoryBytes = 0;
  CALL(driver, cuDeviceGet, &device, index);
  CALL(driver, cuDeviceGetName, name.data(), name.size(), device);
  CALL(driver, cuDeviceTotalMem, &memoryBytes, device);
  std::string lines = fmt::format("{}\n{}\n", name.data(), memoryBytes);
  const auto query = driver.find<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute");
  for (const auto& [key, attribute] : attributes) {
    int value = 0; // An older driver does not know them all.
    lines += fmt::format("{}\n", query(&value, attribute, device) == CUDA_SUCCESS ? value : 0);
  }
  return lines;
}

void runSquares(const Library& driver) {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr onDevice = 0;
  std::array<unsigned, 96> squares{};
  void* parameters[] = {&onDevice};
  CALL(driver, cuDevicePrimaryCtxRetain, &context, firstDevice(driver));
  CALL(driver, cuCtxSetCurrent, context);
  CALL(driver, cuModuleLoadData, &module, squaresPtx);
  CALL(driver, cuModuleGetFunction, &kernel, module, "squares");
  CALL(driver, cuMemAlloc, &onDevice, sizeof squares);
  CALL(driver, cuLaunchKernel, kernel, 1, 1, 1, squares.size(), 1, 1, 0, nullptr, parameters,
       nullptr);
  CALL(driver, cuMemcpyDtoH, squares.data(), onDevice, sizeof squares);
  for (unsigned i = 0; i < squares.size(); ++i) {
    if (squares[i] != i * i) fail(ErrorKind::Internal, "{} squared came out as {}", i, squares[i]);
  }
}

} // namespace

calibrate::Card describeRealGpu(unsigned index) {
  std::istringstream lines(inChild([&] { return describe(Library(loader::driverFile), index); }));
  calibrate::Card card{.index = index};
  std::getline(lines, card.name) >> card.memoryBytes;
  for (const auto& [key, attribute] : attributes) lines >> card.attributes[lowerCase(key)];
  return card;
}

void tryKernel(const std::filesystem::path& driver, const char* tier) {
  inChild([&] {
    setenv(variable::tier, tier, 1);
    unsetenv(variable::reportFolder);
    runSquares(Library(driver));
    return "";
  });
}

void tryLoading(const std::filesystem::path& library) {
  inChild([&] {
    const Library loaded(library);
    return "";
  });
}

} // namespace heddle::cli
