// nvcc gets the user's words as they are, but for those that would lose the PTX or bring in
// NVIDIA's runtime.
#include "toolchain/cc/with_nvcc.h"

#include "base/error.h"
#include "toolchain/cc/targets.h"
#include "toolchain/cc/tools.h"

#include <cstdlib>

namespace heddle::toolchain {
namespace {

bool links(const Flags& flags) {
  return flags.has(inputFlag) && !flags.hasAny({"c", "cubin", "cuda", "dc", "dw", "E", "fatbin",
                                                "lib", "ltoir", "M", "MM", "optix-ir", "ptx", "r"});
}

// They come first, so that -lcuda and -lcublas find ours too.
Command runtimeFlags(const Flags& flags) {
  const std::string folder = libraryFolder();
  // nvcc pastes them into a shell's command.
  if (const size_t bad = folder.find_first_of("\"$`\\,:\n"); bad != std::string::npos)
    fail(ErrorKind::InvalidInput, "nvcc cannot link with {}, which has '{}' in it; move Heddle",
         folder, folder[bad]);
  // Unlike a RUNPATH, an RPATH wins over a toolkit in LD_LIBRARY_PATH.
  return {"-L" + folder, flags.value("cudart") == "none" ? "-cudart=none" : "-cudart=shared",
          fmt::format("-Xlinker=--disable-new-dtags,-rpath,\"{}\"", folder)};
}

Command ptxFlags(const Flags& flags) {
  // With line information, a cubin carries its PTX.
  if (flags.has("cubin")) return flags.hasAny({"G", "lineinfo"}) ? Command{} : Command{"-lineinfo"};
  if (flags.hasAny({"ptx", "ltoir", "optix-ir", "E", "dlink"})) return {};
  Command added;
  for (const Target& target : targetsWithoutPtx(flags))
    added.push_back(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", target.name()));
  return added;
}

} // namespace

void compileWithNvcc(const Compiler& nvcc, const Flags& flags) {
  Command command = {nvcc.path};
  if (links(flags)) command += runtimeFlags(flags);
  for (const Flag& flag : flags.all()) {
    if (flag.name == "arch" && flag.value == "native") {
      command.push_back("-arch=sm_" + nativeTarget().name());
    } else if (flag.name == "l") {
      const std::string name = flag.value == "cudadevrt" ? flag.value : ownLibrary(flag.value);
      if (!name.empty()) command.push_back("-l" + name);
    } else if (flag.name != "compiler" && flag.name != "cudart") {
      command += flag.words;
    }
  }
  // They are among the flags already.
  unsetenv("NVCC_PREPEND_FLAGS");
  unsetenv("NVCC_APPEND_FLAGS");
  runStep(command + ptxFlags(flags));
}

} // namespace heddle::toolchain
