// Every flag of CUDA 13's nvcc, and `--compiler`.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heddle::toolchain {

struct FlagName {
  enum Takes : uint8_t { Nothing, Value, List };

  std::string_view brief; ///< After one dash.
  std::string_view full;  ///< After two, if it differs.
  Takes takes = Nothing;
};

constexpr auto flagNames = std::to_array<FlagName>({
    {"compiler", "", FlagName::Value},

    // What to make.
    {"c", "compile"},
    {"cubin"},
    {"cuda"},
    {"dc", "device-c"},
    {"dlink", "device-link"},
    {"dw", "device-w"},
    {"E", "preprocess"},
    {"fatbin"},
    {"lib"},
    {"link"},
    {"ltoir"},
    {"optix-ir"},
    {"ptx"},
    {"r", "relocatable-link"},
    {"run"},
    {"run-args", "", FlagName::List},
    {"shared"},

    // Dependencies.
    {"M", "generate-dependencies"},
    {"MD", "generate-dependencies-with-compile"},
    {"MF", "dependency-output", FlagName::Value},
    {"MM", "generate-nonsystem-dependencies"},
    {"MMD", "generate-nonsystem-dependencies-with-compile"},
    {"MP", "generate-dependency-targets"},
    {"MT", "dependency-target-name", FlagName::Value},
    {"ddp", "dependency-drive-prefix", FlagName::Value},
    {"dp", "drive-prefix", FlagName::Value},
    {"idp", "input-drive-prefix", FlagName::Value},

    // Files and macros.
    {"arbin", "archiver-binary", FlagName::Value},
    {"ccbin", "compiler-bindir", FlagName::Value},
    {"cudadevrt", "", FlagName::Value},
    {"cudart", "", FlagName::Value},
    {"D", "define-macro", FlagName::List},
    {"I", "include-path", FlagName::List},
    {"include", "pre-include", FlagName::List},
    {"isystem", "system-include", FlagName::List},
    {"L", "library-path", FlagName::List},
    {"l", "library", FlagName::List},
    {"ldir", "libdevice-directory", FlagName::Value},
    {"o", "output-file", FlagName::Value},
    {"odir", "output-directory", FlagName::Value},
    {"optf", "options-file", FlagName::List},
    {"target-dir", "target-directory", FlagName::Value},
    {"U", "undefine-macro", FlagName::List},

    // The language.
    {"default-stream", "", FlagName::Value},
    {"device-entity-has-hidden-visibility", "", FlagName::Value},
    {"expt-extended-lambda"},
    {"expt-relaxed-constexpr"},
    {"extended-lambda"},
    {"ftemplate-backtrace-limit", "", FlagName::Value},
    {"ftemplate-depth", "", FlagName::Value},
    {"m", "machine", FlagName::Value},
    {"m64"},
    {"no-align-double"},
    {"noeh", "no-exceptions"},
    {"nohdinitlist", "no-host-device-initializer-list"},
    {"nohdmoveforward", "no-host-device-move-forward"},
    {"static-global-template-stub", "", FlagName::Value},
    {"std", "", FlagName::Value},
    {"x", "", FlagName::Value},

    // The code.
    {"arch", "gpu-architecture", FlagName::Value},
    {"astoolspatch", "compile-as-tools-patch"},
    {"code", "gpu-code", FlagName::Value},
    {"compress-mode", "", FlagName::Value},
    {"device-stack-protector", "", FlagName::Value},
    {"dlto", "dlink-time-opt"},
    {"dopt", "", FlagName::Value},
    {"e", "entries", FlagName::List},
    {"ewp", "extensible-whole-program"},
    {"extra-device-vectorization"},
    {"fmad", "", FlagName::Value},
    {"frandom-seed", "", FlagName::Value},
    {"ftz", "", FlagName::Value},
    {"G", "device-debug"},
    {"g", "debug"},
    {"gen-opt-lto"},
    {"gencode", "generate-code", FlagName::Value},
    {"jtd", "jump-table-density", FlagName::Value},
    {"keep-device-functions"},
    {"lineinfo", "generate-line-info"},
    {"lto"},
    {"maxrregcount", "", FlagName::Value},
    {"no-compress"},
    {"nodlink", "no-device-link"},
    {"O", "optimize", FlagName::Value},
    {"Ofc", "Ofast-compile", FlagName::Value},
    {"pg", "profile"},
    {"prec-div", "", FlagName::Value},
    {"prec-sqrt", "", FlagName::Value},
    {"rdc", "relocatable-device-code", FlagName::Value},
    {"reloc-ptx", "relocatable-ptx"},
    {"restrict"},
    {"sanitize", "", FlagName::Value},
    {"src-in-ptx", "source-in-ptx"},
    {"use_fast_math"},

    // Other tools.
    {"allow-unsupported-compiler"},
    {"aug-hls", "augment-host-linker-script"},
    {"force-cl-env-setup"},
    {"forward-unknown-opts"},
    {"forward-unknown-to-host-compiler"},
    {"forward-unknown-to-host-linker"},
    {"hls", "host-linker-script", FlagName::Value},
    {"qpp-config", "", FlagName::Value},
    {"use-local-env"},
    {"Xarchive", "archive-options", FlagName::List},
    {"Xcompiler", "compiler-options", FlagName::List},
    {"Xcudafe", "cudafe-options", FlagName::List},
    {"Xfatbin", "fatbin-options", FlagName::List},
    {"Xlinker", "linker-options", FlagName::List},
    {"Xnvlink", "nvlink-options", FlagName::List},
    {"Xptxas", "ptxas-options", FlagName::List},

    // Messages.
    {"brief-diag", "brief-diagnostics", FlagName::Value},
    {"diag-error", "", FlagName::List},
    {"diag-suppress", "", FlagName::List},
    {"diag-warn", "", FlagName::List},
    {"err-no", "display-error-number"},
    {"no-err-no", "no-display-error-number"},
    {"opt-info", "optimization-info", FlagName::List},
    {"res-usage", "resource-usage"},
    {"w", "disable-warnings"},
    {"Wdefault-stream-launch"},
    {"Werror", "", FlagName::List},
    {"Wext-lambda-captures-this"},
    {"Wmissing-launch-bounds"},
    {"Wno-deprecated-declarations"},
    {"Wno-deprecated-gpu-targets"},
    {"Wreorder"},

    // The driver itself.
    {"arch-ls", "list-gpu-arch"},
    {"clean", "clean-targets"},
    {"code-ls", "list-gpu-code"},
    {"dryrun"},
    {"fdevice-syntax-only"},
    {"fdevice-time-trace", "", FlagName::Value},
    {"h", "help"},
    {"jobserver"},
    {"keep"},
    {"keep-dir", "", FlagName::Value},
    {"noprof", "dont-use-profile"},
    {"objtemp", "objdir-as-tempdir"},
    {"save-temps"},
    {"split-compile", "", FlagName::Value},
    {"split-compile-extended", "", FlagName::Value},
    {"t", "threads", FlagName::Value},
    {"time", "", FlagName::Value},
    {"V", "version"},
    {"v", "verbose"},
});

} // namespace heddle::toolchain
