// One of CUDA 12's libraries. Every call that CUDA 13 kept has the same signature, constants and
// structures there, so each symbol is a jump to its namesake in the newer library.
#include "base/log_once.h"

#include <dlfcn.h>

// The linker would bind a jump to the symbol of this library, so each goes through a pointer.
#define SYMBOL(name, unused)                                                                       \
  [[gnu::used]] static void* name##Target asm("newer_" #name);                                     \
  asm(".pushsection .text\n"                                                                       \
      ".globl " #name "\n"                                                                         \
      ".type " #name ", @function\n" #name ": jmp *newer_" #name "(%rip)\n"                        \
      ".popsection");
#include HEDDLE_SYMBOLS
#undef SYMBOL

[[gnu::constructor]] static void bindToNewer() {
  // It is loaded already, since this library is linked against it.
  void* newer = dlopen(HEDDLE_NEWER, RTLD_LAZY);
#define SYMBOL(name, unused) name##Target = dlsym(newer, #name);
#include HEDDLE_SYMBOLS
#undef SYMBOL
}

#define REMOVED(name)                                                                              \
  extern "C" [[gnu::visibility("default")]] int name() {                                           \
    heddle::logUnimplemented(#name);                                                               \
    return HEDDLE_NOT_SUPPORTED;                                                                   \
  }
#include HEDDLE_REMOVED
