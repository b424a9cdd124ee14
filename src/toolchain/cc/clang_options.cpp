#include "toolchain/cc/clang_options.h"

#include "base/error.h"
#include "base/log.h"
#include "toolchain/cc/toolkit_headers.h"
#include "toolchain/cc/tools.h"
#include "toolchain/cccl.h"
#include "toolchain/compilers.h"

#include <algorithm>
#include <array>

namespace heddle::toolchain {
namespace {

struct Limit {
  std::string_view flags; ///< Between spaces.
  std::string_view reason;
};

constexpr auto refused = std::to_array<Limit>({
    {" cubin astoolspatch ", "only NVIDIA's ptxas makes machine code; use -ptx or -fatbin"},
    {" cuda ltoir optix-ir ", "only nvcc writes that format; use -ptx or -fatbin"},
    {" e ", "it compiles every kernel of a file"},
    {" ewp nodlink reloc-ptx hls aug-hls Xnvlink ", "device code is linked as the program loads"},
    {" sanitize device-stack-protector ", "use `heddle check`"},
    {" ldir target-dir ", "it uses no part of a toolkit"},
    {" ddp dp idp force-cl-env-setup use-local-env qpp-config no-align-double ",
     "that is for another system"},
    {" clean fdevice-syntax-only ", "it has no such step"},
});

constexpr auto ignored = std::to_array<Limit>({
    {" dlto lto gen-opt-lto ", "each file's device code is optimised by itself"},
    {" res-usage ", "`heddle occupancy FILE` estimates registers and shared memory"},
    {" diag-error diag-warn Wdefault-stream-launch Wext-lambda-captures-this "
     "Wmissing-launch-bounds ",
     "it has other warnings than nvcc; choose them with -Xcompiler"},
    {" restrict ", "mark the parameters __restrict__"},
    {" extra-device-vectorization jtd Ofc opt-info ", "that is for NVIDIA's optimiser"},
    {" src-in-ptx ", "-lineinfo gives the places of the lines"},
    {" fdevice-time-trace time ", "it does not time its steps"},
    {" Xcudafe ", "that is for nvcc's front end"},
});

/// The flag that asks for the same.
std::string subjectOf(const Flag& flag) {
  if (flag.name == "Xptxas" && (flag.value == "-v" || flag.value == "--verbose"))
    return "res-usage";
  return flag.name == "Werror" ? 'W' + flag.value : std::string(flag.name);
}

const Limit* limitOn(std::string_view name, const auto& limits) {
  const std::string word = fmt::format(" {} ", name);
  for (const Limit& limit : limits)
    if (limit.flags.find(word) != std::string_view::npos) return &limit;
  return nullptr;
}

void warn(const Flags& flags, const std::string& message) {
  if (!flags.has("w")) logWarning(message);
}

void requireOneOf(const Flags& flags, std::string_view name, std::string_view choices) {
  for (const std::string& value : flags.values(name))
    if (std::ranges::count(split(choices, '|'), value) == 0)
      fail(ErrorKind::InvalidInput, "-{} takes {}, not '{}'", name, choices, value);
}

bool forwardsUnknown(const Flags& flags) {
  return flags.hasAny({"forward-unknown-opts", "forward-unknown-to-host-compiler",
                       "forward-unknown-to-host-linker"});
}

void checkFlags(const Flags& flags) {
  for (const Flag& flag : flags.all()) {
    if (flag.name == unknownFlag && !forwardsUnknown(flags))
      fail(ErrorKind::InvalidInput,
           "{0} is not one of nvcc's flags (the host's compiler takes -Xcompiler {0}){1}",
           flag.value, nearestFlag(flag.value));
    if (const Limit* limit = limitOn(flag.name, refused))
      fail(ErrorKind::InvalidInput, "clang cannot honour {}: {}", flag.spelling(), limit->reason);
    if (const Limit* limit = limitOn(subjectOf(flag), ignored))
      warn(flags, fmt::format("clang ignores {}: {}", flag.spelling(), limit->reason));
  }
  requireOneOf(flags, "cudadevrt", "none|static");
  requireOneOf(flags, "cudart", "none|shared|static");
  requireOneOf(flags, "default-stream", "legacy|null|per-thread");
  requireOneOf(flags, "dopt", "on");
  requireOneOf(flags, "m", "64");
  requireOneOf(flags, "std", "c++11|c++14|c++17|c++20");
  requireOneOf(flags, "x", "c|c++|cu");
}

std::vector<Target> chooseTargets(const Flags& flags) {
  constexpr std::array known = {50U, 52U, 53U, 60U, 61U, 62U, 70U,
                                72U, 75U, 80U, 86U, 87U, 89U, 90U};
  std::vector<Target> targets;
  std::string replaced;
  for (Target target : requestedTargets(flags)) {
    if (target.number < known.front())
      fail(ErrorKind::InvalidInput, "clang cannot compile for sm_{}; use sm_75 or newer",
           target.name());
    if (target.name() != "90a" &&
        (std::ranges::count(known, target.number) == 0 || !target.suffix.empty())) {
      const Target nearest = {*(std::ranges::upper_bound(known, target.number) - 1)};
      replaced += fmt::format(", sm_{} in place of sm_{}", nearest.name(), target.name());
      target = nearest;
    }
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  if (!replaced.empty() && flags.value("arch") != "native")
    warn(flags, "clang compiles for" + replaced.substr(1) + ", which it does not know");
  return targets;
}

/// The flags for the host's compiler that change what device code means too.
Command sharedWithDevice(const Command& host) {
  constexpr std::array withValue = {"-D",       "-U",         "-I",      "-isystem",
                                    "-include", "-idirafter", "-iquote", "-imacros"};
  constexpr std::array alone = {
      "-std=",           "-stdlib=",      "--sysroot=",    "--gcc-",          "-fsigned-char",
      "-funsigned-char", "-fshort-enums", "-fpack-struct", "-fms-extensions", "-fno-exceptions",
      "-fno-rtti",       "-fwrapv",       "-fconstexpr-",  "-ftemplate-",     "-ffile-prefix-map=",
      "-Wno-",           "-Wp,-D",        "-Wp,-U",        "-march=",         "-mavx",
      "-mno-avx",        "-msse",         "-mssse",        "-mfma",           "-mf16c",
      "-mbmi",           "-mpopcnt"};
  Command shared;
  // GCC's version: with a later one, <omp.h> needs the directives, which this side cannot have.
  if (std::ranges::any_of(host, [](const std::string& word) {
        return word == "-fopenmp" || word.starts_with("-fopenmp=");
      }))
    shared.emplace_back("-D_OPENMP=201511");
  for (size_t i = 0; i < host.size(); ++i) {
    const auto begins = [&](const char* prefix) { return host[i].starts_with(prefix); };
    if (!std::ranges::any_of(withValue, begins) && !std::ranges::any_of(alone, begins)) continue;
    shared.push_back(host[i]);
    if (std::ranges::count(withValue, host[i]) != 0 && i + 1 < host.size())
      shared.push_back(host[++i]);
  }
  return shared;
}

/// The folders that reach the compiler past us. Named again as the system's, one moves to the end.
Command indirectFolders(const Flags& flags) {
  Command folders = split(environmentValue("CPATH"), ':');
  for (const std::string& item : flags.values("Xcompiler"))
    for (const std::string& word : toolWords(item))
      folders.push_back(word.starts_with("-I") ? word.substr(2) : word);
  return folders;
}

Command preprocessorFlags(const Flags& flags) {
  Command words;
  for (const Flag& flag : flags.all()) {
    if (flag.name != "D" && flag.name != "U" && flag.name != "I" && flag.name != "isystem" &&
        flag.name != "include")
      continue;
    // A makefile may name a toolkit's headers, which must not hide ours.
    words += {isToolkit(flag.value) ? "-idirafter" : fmt::format("-{}", flag.name), flag.value};
  }
  for (const std::string& folder : indirectFolders(flags))
    if (isToolkit(folder)) words += {"-idirafter", folder};
  if (flags.value("default-stream") == "per-thread")
    words.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  words += {"-isystem", headerFolder()};
  // CCCL would take a toolkit's cuda_fp6.h and cuda_fp4.h, which do not fit our other headers, and
  // under -rdc would launch from device code, which clang cannot.
  words += {"-DCCCL_DISABLE_NVFP6_SUPPORT", "-DCUB_DISABLE_CDP"};
  for (const std::filesystem::path& folder : ccclFolders()) words += {"-isystem", folder};
  return words;
}

Command hostFlags(const Flags& flags) {
  Command words;
  for (const Flag& flag : flags.all()) {
    if (flag.name == "Xcompiler") words += toolWords(flag.value);
    if (flag.name == unknownFlag) words.push_back(flag.value);
    if (flag.name == "O") words.push_back("-O" + flag.value);
    if (flag.name == "noeh") words.emplace_back("-fno-exceptions");
    if (flag.name == "Werror" && flag.value == "all-warnings") words.emplace_back("-Werror");
    if (flag.name == "Werror" &&
        (flag.value == "reorder" || flag.value == "deprecated-declarations"))
      words.push_back("-Werror=" + flag.value);
    for (const char* same : {"g", "pg", "w", "Wreorder", "Wno-deprecated-declarations",
                             "ftemplate-depth", "ftemplate-backtrace-limit", "frandom-seed"})
      if (flag.name == same) words.push_back(flag.spelling());
  }
  return words;
}

Command cudaFlags(const Flags& flags, const ClangOptions& options) {
  Command words = {"-x", "cuda", "-nocudainc", "-nocudalib", "--no-offload-new-driver",
                   // The version chooses how kernels are launched and registered.
                   "-Xclang", "-target-sdk-version=12.5",
                   // nvcc takes these with at most a warning.
                   "-Xclang", "-fcuda-allow-variadic-functions", "-Wno-c++11-narrowing",
                   "-Wno-register", "-Wno-reserved-user-defined-literal", "-Wno-vla-cxx-extension",
                   "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
                   "-D__CUDACC__=1", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0",
                   "-D__CUDACC_VER_BUILD__=0", "-D__CUDA_API_VER_MAJOR__=13",
                   "-D__CUDA_API_VER_MINOR__=0", "-D__HEDDLE_CC__=1"};
  std::string list;
  for (const Target& target : options.targets) list += fmt::format(",{}0", target.number);
  words.push_back("-D__CUDA_ARCH_LIST__=" + list.substr(1));
  if (options.separate) words += {"-fgpu-rdc", "-D__CUDACC_RDC__=1"};
  if (flags.has("G")) words.emplace_back("-D__CUDACC_DEBUG__=1");
  if (flags.has("expt-relaxed-constexpr")) words.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__=1");
  if (flags.hasAny({"extended-lambda", "expt-extended-lambda"}))
    words.emplace_back("-D__CUDACC_EXTENDED_LAMBDA__=1");
  if (flags.value("default-stream") == "per-thread")
    words.emplace_back("-fgpu-default-stream=per-thread");
  return words + Command{"-include", "cuda_runtime.h"};
}

void addFloatingPoint(const Flags& flags, ClangOptions& options) {
  const bool fast = flags.has("use_fast_math");
  options.device.emplace_back(flags.truth("fmad", true) ? "-ffp-contract=fast"
                                                        : "-ffp-contract=off");
  if (fast) options.device.emplace_back("-fgpu-approx-transcendentals");
  const bool flushes = flags.truth("ftz", fast);
  const bool exactDivision = flags.truth("prec-div", !fast);
  const bool exactRoots = flags.truth("prec-sqrt", !fast);
  if (flushes) options.device.emplace_back("-fgpu-flush-denormals-to-zero");
  if (!exactDivision)
    options.backEnd += {"-mllvm", fast ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1"};
  if (!exactRoots) options.backEnd += {"-mllvm", "-nvptx-prec-sqrtf32=0"};
  // For the functions in our headers.
  options.device += {fmt::format("-D__CUDA_FTZ={:d}", flushes),
                     fmt::format("-D__CUDA_PREC_DIV={:d}", exactDivision),
                     fmt::format("-D__CUDA_PREC_SQRT={:d}", exactRoots)};
}

} // namespace

ClangOptions::ClangOptions(const Flags& flags) {
  checkFlags(flags);
  targets = chooseTargets(flags);
  separate = flags.has("dc") || (!flags.has("dw") && flags.truth("rdc", false));
  keepsFunctions = separate || flags.has("keep-device-functions");
  keepsAbi = keepsFunctions && flags.hasAny({"ptx", "fatbin"});
  optimises = !flags.has("G") || flags.has("dopt");

  preprocessor = preprocessorFlags(flags);
  if (!flags.hasAny({"w", "dryrun"}) && std::ranges::none_of(preprocessor, isToolkit))
    unaskedToolkits = toolkitsSearchedUnasked();
  standard = "-std=gnu" + flags.value("std", "c++17").substr(1);
  cuda = cudaFlags(flags, *this);
  host = hostFlags(flags);

  // CUDA code reads floats as vectors and as integers, and leaves out returns, and nvcc lets it.
  device = {optimises ? "-O3" : "-O0", "-fno-strict-aliasing", "-fno-strict-return"};
  device.emplace_back("-fno-strict-float-cast-overflow"); // See conversions.h.
  device += sharedWithDevice(host);
  if (flags.hasAny({"G", "lineinfo"})) device.emplace_back("-gline-directives-only");
  backEnd = {optimises ? "-O3" : "-O0"};
  // Like nvcc: whole loops of some 64 rounds, so that their arrays stay in registers, and else 4.
  backEnd += {"-mllvm", "-unroll-threshold=1500", "-mllvm", "-unroll-max-count=4"};
  // However small its body, a longer loop would only slow the JIT down.
  backEnd += {"-mllvm", "-unroll-full-max-count=256"};
  addFloatingPoint(flags, *this);

  for (const std::string& item : flags.values("Xptxas"))
    for (const std::string& word : toolWords(item)) assembler += word + ' ';
  if (flags.has("maxrregcount"))
    assembler += fmt::format("-maxrregcount={} ", flags.value("maxrregcount"));
}

} // namespace heddle::toolchain
