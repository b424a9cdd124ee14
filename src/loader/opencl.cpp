#include "loader/opencl.h"

#include "loader/loaded_object.h"
#include "loader/process.h"
#include "loader/symbol_changes.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>

namespace heddle::loader {
namespace {

constexpr std::string_view devicePrefix = "libpocl-devices-", cudaSuffix = "cuda.so";

// OpenCL's own numbers.
constexpr int deviceNotFound = -1, platformNotFound = -1001;
constexpr unsigned contextDevices = 0x1081, deviceVersion = 0x102f;
constexpr uint64_t cpuType = 2, defaultOrGpuType = 1 | 4;

using GetInfo = int(void* object, unsigned what, size_t room, void* value, size_t* size);

struct Library {
  int (*getPlatforms)(unsigned, void*, unsigned*);
  int (*getDevices)(void*, uint64_t, unsigned, void*, unsigned*);
  void* (*createContext)(void*, unsigned, void*, void*, void*, int*);
  void* (*createContextFromType)(void*, uint64_t, void*, void*, int*);
  GetInfo *getContextInfo, *getDeviceInfo;
};

// A process may hold two: a Python package brings its own.
constinit std::array<Library, 2> libraries{};
constinit size_t libraryCount = 0;
constinit bool hasCudaDevice = false, hidesRivals = false;
constinit std::atomic_flag warned;

void warnOnce(Message message) {
  if (!warned.test_and_set()) sayWarning(message);
}

void warnOfMissingDevice(std::string_view what) {
  warnOnce({what,
            ". Heddle runs OpenCL through PoCL's CUDA device: install conda-forge's pocl-cuda "
            "and cuda-nvvm-tools, and activate their environment"});
}

/// hwloc lists OpenCL's devices in every MPI program.
bool isOnlyListing(const void* caller) {
  const link_map *object = process.libc, *holder = nullptr;
  while (object && object->l_prev) object = object->l_prev;
  for (; object; object = object->l_next)
    if (object->l_addr <= reinterpret_cast<uintptr_t>(caller) &&
        (!holder || object->l_addr > holder->l_addr))
      holder = object;
  return holder && fileName(holder->l_name).find("hwloc") != std::string_view::npos;
}

void noteNoDevice(uint64_t types) {
  if (hasCudaDevice && types == cpuType)
    warnOnce({"this program asks for an OpenCL device of type CPU, and Heddle is a GPU; have it "
              "ask for CL_DEVICE_TYPE_GPU"});
  else if (hasCudaDevice ? (types & defaultOrGpuType) != 0 : true)
    warnOfMissingDevice("this program finds no OpenCL device");
}

void* noteContext(const Library& library, void* context) {
  std::array<void*, 64> devices{};
  std::array<char, 256> version{};
  if (!context ||
      library.getContextInfo(context, contextDevices, sizeof devices, devices.data(), nullptr) != 0)
    return context;
  library.getDeviceInfo(devices[0], deviceVersion, version.size() - 1, version.data(), nullptr);
  const std::string_view text = version.data();
  if (text.find("PoCL") == std::string_view::npos || text.find("CUDA") == std::string_view::npos)
    warnOfMissingDevice("this program's OpenCL kernels run on another device, not on Heddle");
  return context;
}

template <size_t Index> struct Wrappers {
  static constexpr Library& library = libraries[Index];

  static int getPlatforms(unsigned room, void* platforms, unsigned* count) {
    const int status = library.getPlatforms(room, platforms, count);
    if (status == platformNotFound && !isOnlyListing(__builtin_return_address(0)))
      warnOfMissingDevice("this program finds no OpenCL device");
    return status;
  }

  static int getDevices(void* platform, uint64_t types, unsigned room, void* devices,
                        unsigned* count) {
    const int status = library.getDevices(platform, types, room, devices, count);
    if (status == deviceNotFound && !isOnlyListing(__builtin_return_address(0)))
      noteNoDevice(types);
    return status;
  }

  static void* createContext(void* properties, unsigned count, void* devices, void* notify,
                             void* data, int* status) {
    return noteContext(library,
                       library.createContext(properties, count, devices, notify, data, status));
  }

  static void* createContextFromType(void* properties, uint64_t types, void* notify, void* data,
                                     int* status) {
    void* context = library.createContextFromType(properties, types, notify, data, status);
    if (!context) noteNoDevice(types);
    return noteContext(library, context);
  }

  static void install(const link_map& object, const ElfFile& file) {
    const LoadedObject symbols(object);
    library.getContextInfo = reinterpret_cast<GetInfo*>(symbols.function("clGetContextInfo"));
    library.getDeviceInfo = reinterpret_cast<GetInfo*>(symbols.function("clGetDeviceInfo"));
    if (!library.getContextInfo || !library.getDeviceInfo) return;
    intercept(object, file, "clGetPlatformIDs", getPlatforms, library.getPlatforms);
    intercept(object, file, "clGetDeviceIDs", getDevices, library.getDevices);
    intercept(object, file, "clCreateContext", createContext, library.createContext);
    intercept(object, file, "clCreateContextFromType", createContextFromType,
              library.createContextFromType);
  }
};

} // namespace

bool isRivalDevice(std::string_view path) {
  const std::string_view name = fileName(path);
  if (!name.starts_with(devicePrefix) || name.ends_with(cudaSuffix)) return false;
  // PoCL tries a device's whole path, and then its bare name.
  if (name.size() == path.size()) return hidesRivals;
  path.remove_suffix(name.size() - devicePrefix.size());
  std::array<char, PATH_MAX> sibling{};
  if (path.size() + cudaSuffix.size() >= sibling.size()) return false;
  std::ranges::copy(cudaSuffix, std::ranges::copy(path, sibling.begin()).out);
  return hidesRivals = !MappedFile(sibling.data()).bytes().empty();
}

void watchOpenCl(const link_map& object) {
  const std::string_view name = fileName(object.l_name);
  hasCudaDevice |= name.starts_with(devicePrefix) && name.ends_with(cudaSuffix);
  if (!name.starts_with("libOpenCL") || libraryCount == libraries.size()) return;
  const MappedFile mapped(object.l_name);
  (libraryCount++ == 0 ? Wrappers<0>::install : Wrappers<1>::install)(object,
                                                                      ElfFile(mapped.bytes()));
}

} // namespace heddle::loader
