#include "loader/builtin_runtime.h"

#include "base/pytorch.h"
#include "loader/forwarding.h"
#include "loader/loaded_object.h"
#include "loader/names.h"
#include "loader/process.h"
#include "loader/runtime_symbols.h"

#include <algorithm>
#include <array>
#include <sys/mman.h>
#include <utility>

namespace heddle::loader {
namespace {

// Python wheels carry the shared runtime under names such as libcudart-1a2b3c4d.so.13.0.96.
RuntimeSymbols runtimeSymbols(const link_map& object, const ElfFile& file) {
  const std::string_view soname = LoadedObject(object).soname();
  return soname.starts_with("libcudart.") || soname.starts_with("libcudart-")
             ? RuntimeSymbols::ofShared(file)
             : RuntimeSymbols::ofStatic(file);
}

// The process has not started, or is inside `dlopen`, so its libc cannot be asked to flush.
[[noreturn]] void failToReplace(const link_map& object, std::string_view reason,
                                std::string_view detail = {}) {
  sayError({"cannot replace the CUDA runtime in ", process.nameOf(object), ": ", reason, detail,
            "; link it with `-cudart shared`"});
  exitProcess(failureStatus);
}

bool isSameFile(const link_map& object, const ElfFile& file) {
  const Elf64_Phdr* dynamic = file.segment(PT_DYNAMIC);
  return dynamic && object.l_addr + dynamic->p_vaddr == reinterpret_cast<uintptr_t>(object.l_ld);
}

// The pages are never writable and executable at once.
void overwriteEntries(const link_map& object, const RuntimeSymbols& runtime) {
  constexpr std::string_view forbidden = "the system's security policy forbids changing its code";
  const Generation generation = runtime.generation();
  const uintptr_t begin = object.l_addr + runtime.begin();
  const uintptr_t end = object.l_addr + runtime.end();
  if (!protect(begin, end, PROT_READ | PROT_WRITE)) failToReplace(object, forbidden);
  for (const Elf64_Sym& symbol : runtime.table().symbols) {
    if (!runtime.isEntry(symbol)) continue;
    const std::string_view name = runtime.table().name(symbol);
    auto* code = reinterpret_cast<char*>(object.l_addr + symbol.st_value);
    if (!runtime.hasRoom(symbol, jumpSize) || !writeJump(code, name, generation)) {
      failToReplace(object, "there is no room for a jump at ", name);
    }
  }
  if (!protect(begin, end, PROT_READ | PROT_EXEC)) failToReplace(object, forbidden);
}

bool isNvidiaLibrary(std::string_view soname) {
  constexpr std::array<std::string_view, 11> stems = {
      "libcublas", "libnvblas",   "libcufft", "libcurand", "libcusparse", "libcusolver",
      "libcudnn",  "libcutensor", "libnccl",  "libnpp",    "libnvjpeg"};
  return std::ranges::any_of(stems, [&](auto stem) { return soname.starts_with(stem); });
}

// Stripping leaves the runtime's strings. This one names its shared memory.
bool holdsRuntime(const MappedFile& mapped, const ElfFile& file) {
  const std::string_view constants = file.section(".rodata");
  return (constants.empty() ? mapped.bytes() : constants).find("/cudart.shm.") !=
         std::string_view::npos;
}

void refuse(bool fatal, Message message) {
  if (fatal) process.stop(message);
  sayError(message);
}

bool refuseForPyTorch(std::string_view soname, bool fatal) {
  // This one looks into the driver as it loads, even if PyTorch is only to use the CPU.
  if (soname.starts_with("libcusparseLt.")) return true;
  static bool said = false;
  if (!std::exchange(said, true) || fatal) refuse(fatal, {pyTorchAdvice});
  return true;
}

} // namespace

bool replaceRuntime(const link_map& object) {
  const MappedFile mapped(process.fileOf(object));
  const ElfFile file(mapped.bytes());
  const RuntimeSymbols runtime = runtimeSymbols(object, file);
  if (!runtime.found() || runtime.generation() == Generation::Older || !isSameFile(object, file))
    return false;
  overwriteEntries(object, runtime);
  return true;
}

bool refuseRuntime(const link_map& object, bool fatal) {
  const std::string_view soname = LoadedObject(object).soname();
  if (isNvidiaLibrary(soname)) {
    if (process.holdsPyTorch) return refuseForPyTorch(soname, fatal);
    // These libraries load each other, and one message is enough for all.
    static bool said = false;
    if (!std::exchange(said, true) || fatal) {
      refuse(fatal, {soname, " works only on NVIDIA's driver, and Heddle has no replacement for "
                             "it; use kernels of your own, or a real GPU with `heddle run --gpu`"});
    }
    return true;
  }

  const MappedFile mapped(process.fileOf(object));
  const ElfFile file(mapped.bytes());
  if (!holdsRuntime(mapped, file)) return false;
  if (isPyTorchLibrary(object.l_name)) return refuseForPyTorch(soname, fatal);
  if (runtimeSymbols(object, file).generation() == Generation::Older) {
    refuse(fatal,
           {process.nameOf(object), " holds the runtime of CUDA 11 or older, which Heddle "
                                    "does not support; build the program with CUDA 12 or 13"});
  } else if (std::string_view(object.l_name).find("/cuda/bindings/") != std::string_view::npos) {
    refuse(fatal,
           {"this call of cuda.bindings.runtime goes to a stripped copy of NVIDIA's runtime, "
            "which cannot run on Heddle. Heddle redirects the calls of CUDA 13.0 if "
            "cuda-bindings is version 13 and Python gets Heddle's PYTHONPATH (so no -I or "
            "-E); otherwise use cuda.bindings.driver or cuda.core"});
  } else {
    refuse(fatal, {process.nameOf(object),
                   " has the CUDA runtime linked in and its symbols stripped, so Heddle cannot "
                   "replace that runtime; link it with `-cudart shared`, or do not strip it"});
  }
  return true;
}

} // namespace heddle::loader
