// Where the loader sends a program's calls of NVRTC and nvJitLink.
#include "clients/watcher.h"

using namespace heddle::clients;

extern "C" [[gnu::visibility("default")]] CompilerWatcher heddleWatchCompilerV1;

int heddleWatchCompilerV1(const CompilerCall& call, CompilerServer withLineInfo) {
  return watchCompiler(call, withLineInfo);
}
