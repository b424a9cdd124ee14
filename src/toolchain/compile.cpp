#include "toolchain/compile.h"

#include "base/error.h"
#include "base/log.h"
#include "base/process.h"
#include "base/ranks.h"
#include "base/spelling.h"
#include "base/text.h"
#include "toolchain/build_cache.h"
#include "toolchain/cc/clang_options.h"
#include "toolchain/compilers.h"
#include "toolchain/directives.h"
#include "toolchain/flagged_files.h"
#include "toolchain/mpi_flags.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

/// The variables that change what nvcc, or the host compiler under it, makes.
constexpr std::array compilerVariables = {
    "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",  "CPATH",      "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",      "LD_RUN_PATH", "HEDDLE_CCCL"};

bool isForGcc(const CompileRequest& request) { return !gccFor(request.source).empty(); }

constexpr std::string_view compilerFlag = "--compiler=";

std::string namedCompiler(const CompileRequest& request) {
  std::string name;
  for (const std::string& flag : request.flags)
    if (flag.starts_with(compilerFlag)) name = flag.substr(compilerFlag.size());
  return name;
}

/// With an nvcc at hand this runs nothing, and so misses one that is too old.
bool expectsClang(const CompileRequest& request) {
  if (isForGcc(request)) return false;
  const auto kind = requestedCompiler(namedCompiler(request));
  return kind ? kind == Compiler::Clang : request.compilers.empty();
}

std::string_view compilerName(const CompileRequest& request) {
  return isForGcc(request) ? gccFor(request.source) : expectsClang(request) ? "clang" : "nvcc";
}

// nvcc pastes paths into shell commands.
void checkPath(const fs::path& path) {
  const size_t bad = path.native().find_first_of("\"$`\\,\n");
  if (bad == std::string::npos) return;
  fail(ErrorKind::InvalidInput, "nvcc cannot take the path {}, which has '{}' in it; rename it",
       path.native(), path.native()[bad]);
}

/// The compilers do not know `APP.CU`. They take `-x cu` to be about every file that they are
/// given.
bool needsLanguage(const CompileRequest& request) {
  return !isForGcc(request) && request.source.extension() != ".cu";
}

bool isForLinker(std::string_view flag) {
  return !flag.starts_with('-') &&
         (flag.ends_with(".o") || flag.ends_with(".a") || flag.ends_with(".so"));
}

void checkRequest(const CompileRequest& request) {
  const auto text = readFile(request.source);
  if (!text) {
    fail(ErrorKind::InvalidInput, "cannot read {}: {}", request.source.native(),
         std::strerror(errno));
  }
  if (!isForGcc(request) && !hasCudaName(request.source) && hasSourceName(request.source)) {
    fail(ErrorKind::InvalidInput, "compilers do not know the ending of {}; rename it to end in {}",
         request.source.native(), lowerCase(request.source.extension().native()));
  }
  refuseWideText(*text, request.source.native());
  if (compilerName(request) == "nvcc") checkPath(request.source);
  for (const std::string& flag : request.flags) {
    // The headers of only one source are listed, so the cache could not tell when to compile again.
    if (!flag.starts_with('-') && hasSourceName(flag)) {
      fail(ErrorKind::InvalidInput,
           "Heddle compiles one source file, and {} is a second; build the program with "
           "{} and run that",
           flag, compilerName(request));
    }
    if (needsLanguage(request) && isForLinker(flag)) {
      fail(ErrorKind::InvalidInput,
           "{} can be linked with {} only if its name ends in .cu, in lower case; rename it",
           request.source.native(), flag);
    }
  }
}

bool choosesArchitecture(std::string_view flag) {
  return std::ranges::any_of(
      std::array{"-arch", "--gpu-architecture", "-gencode", "--generate-code"},
      [&](const char* name) { return flag.starts_with(name); });
}

Command compilerArguments(const CompileRequest& request) {
  if (isForGcc(request)) return gccArguments(request.source, request.flags);
  Command arguments;
  const auto hasFlag = [&](const char* flag) { return std::ranges::count(request.flags, flag); };
  if (!hasFlag("-G") && !hasFlag("--device-debug")) arguments.emplace_back("-lineinfo");
  if (request.hostLines && !hasFlag("-g") && !hasFlag("--debug")) arguments.emplace_back("-g");
  if (std::ranges::none_of(request.flags, choosesArchitecture)) {
    const unsigned target =
        expectsClang(request) ? std::min(request.target, newestClangTarget) : request.target;
    arguments.push_back(fmt::format("-arch={}_{}", request.machineCode ? "sm" : "compute",
                                    std::max(target, oldestTarget)));
  }
  if (needsLanguage(request)) arguments.insert(arguments.end(), {"-x", "cu"});
  const bool looksLikeFlag = request.source.native().starts_with('-');
  arguments.push_back(looksLikeFlag ? "." / request.source : request.source);
  arguments.insert(arguments.end(), request.flags.begin(), request.flags.end());
  return arguments;
}

// A compiler is known by its file, so that a run from the cache starts no process.
std::string recipe(const CompileRequest& request, const Command& arguments) {
  std::vector<fs::path> tools = request.compilers;
  if (expectsClang(request)) tools = {fs::read_symlink("/proc/self/exe")};
  std::ranges::copy(clangCandidates(), std::back_inserter(tools));
  if (isForGcc(request)) tools = {findGcc(request.source)};
  if (const auto hostCompiler = findInPath("gcc")) tools.push_back(*hostCompiler);

  std::string text = fs::current_path().native() + '\0';
  for (const fs::path& tool : tools) {
    text += fmt::format("{} {} {}", tool.native(), fs::file_size(tool),
                        fs::last_write_time(tool).time_since_epoch().count());
  }
  for (const char* name : compilerVariables) text += '\0' + environmentValue(name);
  for (const std::string& argument : arguments) text += '\0' + argument;
  return text;
}

void runCompiler(const CompileRequest& request, Command arguments) {
  std::string_view name = compilerName(request);
  if (isForGcc(request)) {
    arguments.insert(arguments.begin(), findGcc(request.source));
    requireOffload(arguments[0]);
  } else if (const Compiler compiler = chooseCompiler(namedCompiler(request));
             compiler.kind == Compiler::Clang) {
    name = "clang";
    arguments.insert(arguments.begin(), {"/proc/self/exe", "cc", "--compiler=clang"});
  } else {
    std::erase_if(arguments,
                  [](const std::string& word) { return word.starts_with(compilerFlag); });
    arguments.insert(arguments.begin(), compiler.path);
  }
  const ToolResult result = runTool(arguments);
  std::fputs(result.output.c_str(), stderr);
  if (!result.succeeded) {
    fail(ErrorKind::InvalidInput, "{} could not compile {}", name, request.source.native());
  }
}

/// Gives the files that the compiler read; none if it did not say.
std::vector<fs::path> build(const CompileRequest& request, Command command,
                            const fs::path& program) {
  checkPath(program);
  const fs::path rule = program.native() + ".d";
  // gfortran lists what it reads only if it runs the C preprocessor, which not all Fortran
  // survives.
  if (compilerName(request) == "gfortran")
    command.insert(command.begin(), {"-o", program, "-J", program.parent_path()});
  else
    command.insert(command.begin(), {"-o", program, "-MD", "-MT", "program", "-MF", rule});
  runCompiler(request, command);
  if (!isExecutableFile(program)) {
    fail(ErrorKind::InvalidInput, "{} made no program of {}; leave out flags such as -c and -ptx",
         compilerName(request), request.source.native());
  }
  std::vector<fs::path> inputs = parseDependencies(readFile(rule).value_or(""));
  if (inputs.empty()) return {};
  for (fs::path& file : linkedFiles(request.flags)) inputs.push_back(std::move(file));
  return inputs;
}

/// What `use` gives, or nothing and a warning if the cache fails it.
template <class Use> auto tryCache(Use use) -> decltype(use()) {
  try {
    return use();
  } catch (const Error& error) {
    logWarning(fmt::format("compiling without the cache (set HEDDLE_CACHE_DIR to move it): {}",
                           error.what()));
    return std::nullopt;
  }
}

} // namespace

bool hasCudaName(const fs::path& file) { return lowerCase(file.extension().native()) == ".cu"; }

bool hasSourceName(const fs::path& file) {
  return hasCudaName(file) || !gccFor(lowerCase(file.filename().native())).empty();
}

std::vector<fs::path> parseDependencies(std::string_view rule) {
  const size_t colon = rule.find(':');
  if (colon == std::string_view::npos) return {};
  std::vector<fs::path> files;
  std::string name;
  const std::string text = std::string(rule.substr(colon + 1)) + '\n';
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view pair = std::string_view(text).substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$")
      name += text[++i];
    else if (text[i] != ' ' && text[i] != '\n' && pair != "\\\n")
      name += text[i];
    else if (!name.empty())
      files.emplace_back(std::exchange(name, {}));
  }
  return files;
}

std::string compileDeviceCode(const CompileRequest& request) {
  checkRequest(request);
  const TemporaryFolder folder;
  const fs::path fatbin = folder.path() / "device.fatbin";
  checkPath(fatbin);
  Command arguments = compilerArguments(request);
  std::ranges::copy(mpiFlags(request.source, request.flags), std::back_inserter(arguments));
  arguments.insert(arguments.end(), {"-fatbin", "-o", fatbin});
  runCompiler(request, arguments);
  return readFile(fatbin).value_or("");
}

Program compile(const CompileRequest& request) {
  checkRequest(request);
  Command arguments = compilerArguments(request);
  std::ranges::copy(mpiFlags(request.source, request.flags), std::back_inserter(arguments));
  const fs::path name = request.source.stem();
  const std::string key = request.cache ? recipe(request, arguments) : "";

  const std::optional<BuildCache> cache = tryCache([&]() -> std::optional<BuildCache> {
    if (!request.cache) return std::nullopt;
    return BuildCache(*request.cache, key, searchedFolders(request.flags));
  });
  // One rank compiles for all, but for Fortran, which is never kept.
  const FolderLock turn = cache && thisRank() && gccFor(request.source) != "gfortran"
                              ? cache->takeTurn()
                              : FolderLock();
  if (const auto kept = cache ? cache->find(name) : std::nullopt) return {*kept};

  TemporaryFolder folder = cache ? cache->startBuild() : TemporaryFolder();
  const fs::path program = folder.path() / name;
  const std::vector<fs::path> inputs = build(request, arguments, program);
  if (cache && !inputs.empty())
    if (const auto kept = tryCache([&] { return cache->keep(program, inputs); })) return {*kept};
  return {program, std::move(folder)};
}

} // namespace heddle::toolchain
