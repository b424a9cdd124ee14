#include "loader/process.h"

#include "base/pytorch.h"
#include "loader/elf_file.h"
#include "loader/loaded_object.h"
#include "loader/names.h"

#include <cstdio>
#include <dlfcn.h>

namespace heddle::loader {
namespace {

template <class Function> Function* libcFunction(std::string_view name) {
  if (!process.libc) return nullptr;
  return reinterpret_cast<Function*>(LoadedObject(*process.libc).function(name));
}

} // namespace

constinit Process process;

void Process::add(const link_map& object, Lmid_t space) {
  if (space == LM_ID_BASE && LoadedObject(object).soname() == "libc.so.6") libc = &object;
  if (isPyTorchLibrary(object.l_name)) holdsPyTorch = true;
}

// After `ld.so PROGRAM`, the kernel's idea of the executable is the dynamic linker.
const char* Process::executable() const {
  const char* path = "/proc/self/exe";
  const MappedFile file(path);
  return ElfFile(file.bytes()).segment(PT_INTERP) || !arguments[0] ? path : arguments[0];
}

const char* Process::nameOf(const link_map& object) const {
  return object.l_name[0] == '\0' && arguments[0] ? arguments[0] : object.l_name;
}

const char* Process::fileOf(const link_map& object) const {
  return object.l_name[0] == '\0' ? executable() : object.l_name;
}

// Plain `dlopen` would load it into the namespace of its caller, the audit library.
const link_map* Process::load(const InstalledPath& path) const {
  const auto open = libcFunction<void*(Lmid_t, const char*, int)>("dlmopen");
  if (!open) stop({"Heddle needs glibc 2.35 or newer"});
  return static_cast<const link_map*>(
      open(LM_ID_BASE, path.data(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE));
}

const link_map& Process::loadRuntime(Generation generation) const {
  const link_map* loaded = load(generation == Generation::Cuda12 ? runtime12 : runtime);
  if (!loaded)
    stop({"cannot load Heddle's CUDA runtime: ", libcFunction<char*()>("dlerror")(),
          "; try `heddle doctor`"});
  return *loaded;
}

void Process::stop(Message message) const {
  if (const auto flush = libcFunction<int(FILE*)>("fflush")) flush(nullptr);
  sayError(message);
  exitProcess(failureStatus);
}

} // namespace heddle::loader
