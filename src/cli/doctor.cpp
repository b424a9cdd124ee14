// `heddle doctor`: each check gives what it found, or throws what is wrong and the remedy.
#include "base/cache/store.h"
#include "base/error.h"
#include "base/files.h"
#include "base/host_limits.h"
#include "base/log.h"
#include "base/settings.h"
#include "cli/commands.h"
#include "cli/installation.h"
#include "cli/probe.h"
#include "loader/names.h"
#include "models/model.h"
#include "report/units.h"
#include "toolchain/compilers.h"

#include <array>
#include <cstring>
#include <gnu/libc-version.h>
#include <unistd.h>

namespace heddle::cli {
namespace {

std::string checkProcessor() {
  std::string name = "x86-64";
  for (const std::string& line : split(readFile("/proc/cpuinfo").value_or(""), '\n')) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) name = line.substr(colon + 2);
  }
  if (__builtin_cpu_supports("avx512f")) return name + ", with AVX-512";
  if (__builtin_cpu_supports("avx2")) return name + ", with AVX2";
  fail(ErrorKind::Unsupported, "{} has no AVX2, so kernels will be slow", name);
}

std::string checkCores() {
  return fmt::format("{} usable of {}, with {} of memory available", usableCores(),
                     sysconf(_SC_NPROCESSORS_ONLN), report::formatBytes(availableMemory()));
}

std::string checkSettings() {
  const Settings settings = Settings::fromEnvironment();
  return fmt::format("device {}, threads {}", models::findModel(settings.device).name,
                     settings.threads);
}

std::string checkLibraries() {
  // Before that, the dynamic linker does not tell an audit library all that the loader relies on.
  if (strverscmp(gnu_get_libc_version(), "2.35") < 0) {
    fail(ErrorKind::Unsupported, "glibc is {}; Heddle needs 2.35 or newer", gnu_get_libc_version());
  }
  usableLoader(/*realGpu=*/true);
  const std::filesystem::path folder = usableLoader(/*realGpu=*/false).parent_path();
  for (const char* file : {loader::driverFile, loader::runtimeFile}) {
    try {
      tryLoading(folder / file);
    } catch (const Error& error) {
      fail(error.kind(), "{}; install what is missing, or build Heddle again", error.what());
    }
  }
  return folder;
}

std::string checkTier(const char* tier, const char* remedy) {
  const std::filesystem::path driver = installedLibrary(loader::driverFile);
  try {
    tryKernel(driver, tier);
  } catch (const Error& error) {
    fail(error.kind(), "a test kernel failed: {}; {}", error.what(), remedy);
  }
  return "a test kernel gave the right results";
}

std::string checkInterpreter() {
  return checkTier("interpreter", "mend any problem above, or else build Heddle again");
}

std::string checkJit() {
  return checkTier("jit", "use `--tier interpreter`, or build Heddle again with LLVM 19");
}

std::string checkCache() {
  try {
    const auto root = cacheFolder();
    for (const cache::Part& part : {cache::code, cache::programs})
      const TemporaryFolder writable(cache::Store(root, part).folder());
    return root.value_or("");
  } catch (const Error& error) {
    fail(error.kind(), "{}; every run will compile afresh until {} names a writable folder",
         error.what(), variable::cacheFolder);
  }
}

std::string checkNvcc() {
  const toolchain::Compiler nvcc = toolchain::chooseCompiler("nvcc");
  if (!findInPath("gcc") && environmentValue("NVCC_CCBIN").empty()) {
    fail(ErrorKind::System, "{} needs a host compiler; install g++", nvcc.path.native());
  }
  return fmt::format("{}, version {}", nvcc.path.native(), nvcc.version);
}

std::string checkClang() {
  const toolchain::Compiler clang = toolchain::chooseCompiler("clang");
  return fmt::format("{}, version {}, with the headers in {}", clang.path.native(), clang.version,
                     toolchain::headerFolder().native());
}

std::string checkCompiler() {
  const bool isNvcc = toolchain::chooseCompiler("").kind == toolchain::Compiler::Nvcc;
  return fmt::format("{} compiles .cu files", isNvcc ? "nvcc" : "clang");
}

std::string checkRealGpu() {
  try {
    const calibrate::Card card = describeRealGpu(0);
    return fmt::format("{}, compute capability {}.{}", card.name, card.target() / 10,
                       card.target() % 10);
  } catch (const Error& error) {
    fail(error.kind(), "none, which only `heddle run --gpu` needs ({})", error.what());
  }
}

struct Check {
  const char* subject;
  std::string (*run)();
  bool essential;
};

constexpr std::array<Check, 11> checks = {{
    {"processor", checkProcessor, false},
    {"cores", checkCores, true},
    {"settings", checkSettings, true},
    {"libraries", checkLibraries, true},
    {"interpreter", checkInterpreter, true},
    {"jit", checkJit, true},
    {"cache", checkCache, false},
    {"nvcc", checkNvcc, false},
    {"clang", checkClang, false},
    {"compiler", checkCompiler, false},
    {"real GPU", checkRealGpu, false},
}};

void printFinding(const char* verdict, const Check& check, std::string_view text) {
  fmt::print("{:<7}  {:<11}  {}\n", verdict, check.subject, printable(text));
}

} // namespace

int execute(const DoctorOptions&) {
  bool healthy = true;
  for (const Check& check : checks) {
    try {
      printFinding("ok", check, check.run());
    } catch (const Error& error) {
      printFinding(check.essential ? "problem" : "note", check, error.what());
      healthy = healthy && !check.essential;
    }
  }
  return healthy ? 0 : 1;
}

} // namespace heddle::cli
