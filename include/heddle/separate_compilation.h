// `heddle cc -rdc=true` puts this in the host's side of each file. All such files of one program or
// shared library are registered as one module, whose parts Heddle links as it loads them.
#pragma once

#include <stdlib.h>

namespace __heddle {
namespace separate {

struct Wrapper {
  unsigned magic, version;
  const void* image;
  const void** parts;
};

extern const Wrapper* const first[] __asm__("__start_heddle_device_parts")
    __attribute__((visibility("hidden")));
extern const Wrapper* const last[] __asm__("__stop_heddle_device_parts")
    __attribute__((visibility("hidden")));

void** addModule(Wrapper*) __asm__("__cudaRegisterFatBinary");
void removeModule(void**) __asm__("__cudaUnregisterFatBinary");

// The linker keeps one definition, and so one module.
extern "C" __attribute__((weak, visibility("hidden"))) void
__heddleRegisterPart(void (*registerNames)(void**), void*, void*, void*) {
  static Wrapper whole;
  static void** module;
  if (!module) {
    whole.magic = first[0]->magic;
    whole.version = 2;
    whole.parts = static_cast<const void**>(calloc(last - first + 1, sizeof(void*)));
    for (long i = 0; i < last - first; ++i) whole.parts[i] = first[i]->image;
    module = addModule(&whole);
    atexit([] {
      removeModule(module);
      free(whole.parts);
    });
  }
  registerNames(module);
}

} // namespace separate
} // namespace __heddle
