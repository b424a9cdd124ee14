#include "toolchain/cc/cc.h"

#include "toolchain/cc/tools.h"
#include "toolchain/cc/with_clang.h"
#include "toolchain/cc/with_nvcc.h"
#include "toolchain/compilers.h"

#include <cstdio>

namespace heddle::toolchain {
namespace {

constexpr const char* help = R"(Compile CUDA C++ into a program that runs on Heddle by itself
Usage: heddle cc [--compiler=nvcc|clang] [NVCC FLAGS] FILE...

  --compiler NAME             nvcc or clang (default: nvcc if there is one)
  -o FILE                     Write the result here
  -c, -dc, -ptx, -fatbin, -E  Stop at an object, one for -rdc, PTX, a fatbin or preprocessed text
  -shared, -lib, -run         Make a shared library or an archive, or run the program
  -I DIR, -D NAME, -U NAME    Where headers are, and macros
  -L DIR, -l NAME             Where libraries are, and which to link
  -std c++NN                  The language (default: c++17)
  -O N, -g                    Optimise, or describe, the host's code
  -lineinfo, -G               Keep the lines of device code; -G also leaves it unoptimised
  -arch, -code, -gencode      The GPUs to compile for (default: sm_75)
  -rdc true                   Let device code use that of other files
  --use_fast_math             Approximate division, roots and functions, and flush denormals
  -Xcompiler, -Xlinker FLAGS  Pass these to the host's compiler or linker
  -M, -MM, -MD, -MMD, -MF     Write dependencies for make
  -v, --dryrun                Show each step; --dryrun runs none
  -V, --version               Say which compiler is used

nvcc's other flags and spellings work too. One that clang cannot honour is named.
)";

} // namespace

int runCc(const Command& words) {
  const Flags flags(words);
  if (flags.has("h")) {
    std::fputs(help, stdout);
    return 0;
  }
  const Compiler compiler = chooseCompiler(flags.value("compiler"));
  try {
    if (compiler.kind == Compiler::Nvcc)
      compileWithNvcc(compiler, flags);
    else
      compileWithClang(compiler, flags);
  } catch (const ToolFailed& failure) {
    return failure.status;
  }
  return 0;
}

} // namespace heddle::toolchain
