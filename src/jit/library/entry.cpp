// The one function that libheddle-jit.so exports.
#include "base/error.h"
#include "base/settings.h"
#include "jit/compiler.h"

#include <cstdlib>

extern "C" {

[[gnu::visibility("default")]] heddle::machine::Compiler* heddleMakeCompiler(bool shiftsAddresses) {
  using namespace heddle;
  const char* cpu = std::getenv(variable::jitCpu);
  jit::Target target = jit::Target::find(cpu ? cpu : "");
  target.shiftsAddresses = shiftsAddresses;
  if (!target.lacking.empty())
    fail(ErrorKind::InvalidInput, "code for {} needs {}, which this CPU lacks", target.cpu,
         target.lacking);
  return new jit::Compiler(std::move(target), jit::CodeCache(cacheFolder()));
}

/// The linker sends this library's static destructors here, so that they never run: a program may
/// launch a kernel from one of its own, or exit while another thread compiles.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
}
