// The audit library of `heddle run`. It gives a process our driver, runtime and libraries,
// however the process asks for NVIDIA's.
#include "base/library_names.h"
#include "loader/audit.h"
#include "loader/builtin_runtime.h"
#include "loader/compilers.h"
#include "loader/gcc_offload.h"
#include "loader/loaded_object.h"
#include "loader/mpi_library.h"
#include "loader/names.h"
#include "loader/native_target.h"
#include "loader/opencl.h"
#include "loader/process.h"

#include <link.h>

namespace heddle::loader {
namespace {

/// What is known of an object. It fits the word that the dynamic linker keeps for each object,
/// which starts as the address of its link_map.
class Cookie {
public:
  enum State : uint8_t {
    Unknown,
    UnknownAtStart, ///< The same, for the program and what it is linked against.
    Driver,
    Allowed, ///< It has no runtime of NVIDIA's that could run.
    Refused,
  };

  explicit Cookie(uintptr_t* word) : word_(word) {}
  const link_map& object() const { return *reinterpret_cast<const link_map*>(*word_ & ~stateMask); }
  State state() const { return static_cast<State>(*word_ & stateMask); }
  void set(State state) { *word_ = (*word_ & ~stateMask) | state; }

private:
  static constexpr uintptr_t stateMask = alignof(link_map) - 1;
  uintptr_t* word_;
};

constinit std::array<InstalledPath, replacedLibraries.size()> libraryPaths{};
constinit InstalledPath nvml{};

/// Null unless it is one of NVIDIA's libraries, and this build of Heddle has its own.
const char* replacementFor(std::string_view path) {
  const LibraryName* library = findReplacedLibrary(fileName(path));
  if (library == nullptr) return nullptr;
  InstalledPath& own = libraryPaths[library - replacedLibraries.data()];
  own = installedPath(process.environment, virtualLoaderFile, library->soname);
  return MappedFile(own.data()).bytes().empty() ? nullptr : own.data();
}

[[gnu::constructor]] void start(int, char** arguments, char** environment) {
  nameNativeTarget(arguments, environment);
  nvml = installedPath(environment, virtualLoaderFile, nvmlFile);
  process.driver = installedPath(environment, virtualLoaderFile, driverFile);
  process.runtime = installedPath(environment, virtualLoaderFile, runtimeFile);
  process.runtime12 = installedPath(environment, virtualLoaderFile, runtime12File);
}

// A runtime that cannot be replaced does no harm until it is used, which shows when it looks into
// the driver. A program cannot do without what it is linked against, and may check no status, so
// it stops. One that loaded the library itself, as Python does, sees calls fail and may fall back.
bool mayUseDriver(Cookie client) {
  const Cookie::State state = client.state();
  if (state == Cookie::Unknown || state == Cookie::UnknownAtStart) {
    const bool refused = refuseRuntime(client.object(), state == Cookie::UnknownAtStart);
    client.set(refused ? Cookie::Refused : Cookie::Allowed);
  }
  return client.state() != Cookie::Refused;
}

} // namespace

const char* redirect(const char* name) {
  if (isDriver(name)) return process.driver.data();
  if (isLibrary(name, "libnvidia-ml.so")) return nvml.data();
  if (isRuntime12(name)) return process.runtime12.data();
  if (isRivalDevice(name)) return nullptr;
  if (const char* own = replacementFor(name)) return own;
  return isRuntime(name) ? process.runtime.data() : name;
}

unsigned admit(const link_map& map, uintptr_t* word) {
  Cookie cookie(word);
  if (std::string_view(map.l_name) == process.driver.data()) {
    cookie.set(Cookie::Driver);
    return LA_FLG_BINDTO;
  }
  interceptCompiler(map);
  interceptMpi(map);
  separateArrays(map);
  watchOpenCl(map);
  // NVIDIA's runtime gets its driver with dlopen, so most files need not even be opened.
  const std::string_view path = map.l_name;
  const bool ours = path == process.runtime.data() || path == process.runtime12.data();
  if (ours || !LoadedObject(map).mayImport("dlopen") || replaceRuntime(map)) {
    cookie.set(Cookie::Allowed);
    return 0;
  }
  cookie.set(process.started ? Cookie::Unknown : Cookie::UnknownAtStart);
  return LA_FLG_BINDFROM;
}

} // namespace heddle::loader

[[gnu::visibility("default")]] uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned,
                                                      uintptr_t* client, uintptr_t* owner,
                                                      unsigned* flags, const char*) {
  using heddle::loader::Cookie;
  const bool intoDriver = (*flags & LA_SYMB_DLSYM) && Cookie(owner).state() == Cookie::Driver;
  return intoDriver && !mayUseDriver(Cookie(client)) ? 0 : symbol->st_value;
}
