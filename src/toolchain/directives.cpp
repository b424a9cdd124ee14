#include "toolchain/directives.h"

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

/// In lower case and with no blanks, so that the ways to spell a directive become few.
std::string squeezed(std::string_view line) {
  std::string text;
  for (const unsigned char c : line)
    if (std::isspace(c) == 0) text += static_cast<char>(std::tolower(c));
  return text;
}

/// `word` is "acc" or "omp".
bool uses(const std::string& line, const std::string& word, const std::string& header,
          const std::string& module) {
  const std::array starts = {"#pragma" + word,     "!$" + word,    "c$" + word,
                             "*$" + word,          "use" + module, "#include<" + header,
                             "#include\"" + header};
  return std::ranges::any_of(starts, [&](const auto& start) { return line.starts_with(start); }) ||
         line.find("_pragma(\"" + word) != std::string::npos;
}

/// `-fopenacc`, `-fopenmp`, both or neither, by what a source's text uses.
std::vector<std::string> modelsIn(std::string_view text) {
  bool openAcc = false, openMp = false;
  for (const std::string& each : linesOf(text)) {
    const std::string line = squeezed(each);
    openAcc |= uses(line, "acc", "openacc.h", "openacc");
    openMp |= uses(line, "omp", "omp.h", "omp_lib");
  }
  std::vector<std::string> flags;
  if (openAcc) flags.emplace_back("-fopenacc");
  if (openMp) flags.emplace_back("-fopenmp");
  return flags;
}

} // namespace

std::string_view gccFor(const fs::path& source) {
  const auto isAmong = [](const std::string& extension, std::initializer_list<const char*> all) {
    return std::ranges::count(all, extension) != 0;
  };
  const std::string extension = source.extension();
  if (extension == ".c") return "gcc";
  if (isAmong(extension, {".cc", ".cpp", ".cxx", ".C", ".CPP"})) return "g++";
  const bool isFortran =
      isAmong(squeezed(extension), {".f", ".for", ".f90", ".f95", ".f03", ".f08"});
  return isFortran ? "gfortran" : "";
}

fs::path findGcc(const fs::path& source) {
  const std::string name(gccFor(source));
  if (const auto path = findInPath(name)) return *path;
  fail(ErrorKind::InvalidInput, "{} needs {}, which is not in PATH; install the package {}",
       source.native(), name, name);
}

void requireOffload(const fs::path& gcc) {
  const std::string tool = runTool({gcc, "-print-prog-name=accel/nvptx-none/mkoffload"}).output;
  if (tool.starts_with('/')) return;
  const std::string version = runTool({gcc, "-dumpversion"}).output;
  fail(ErrorKind::InvalidInput,
       "{} cannot compile for NVIDIA's GPUs; on Debian or Ubuntu, install gcc-{}-offload-nvptx",
       gcc.native(), version.substr(0, version.find_first_of(".\n")));
}

std::vector<std::string> gccArguments(const fs::path& source,
                                      const std::vector<std::string>& flags) {
  std::vector<std::string> arguments;
  if (std::ranges::none_of(flags,
                           [](auto& flag) { return flag == "-fopenacc" || flag == "-fopenmp"; })) {
    arguments = modelsIn(readFile(source).value_or(""));
    if (arguments.empty())
      fail(ErrorKind::InvalidInput,
           "{} has no OpenACC or OpenMP; if a header has it, add -X -fopenacc or -X -fopenmp, and "
           "if this is CUDA C++, call it {}.cu",
           source.native(), source.stem().native());
    if (arguments.size() > 1)
      fail(ErrorKind::InvalidInput,
           "{} has both OpenACC and OpenMP, and GCC offloads only one; choose with -X -fopenacc or "
           "-X -fopenmp",
           source.native());
  }
  // GCC would have ptxas check its PTX, which is for GPUs too old for today's ptxas. Its table of
  // kernels cannot be relocated.
  arguments.insert(arguments.end(), {"-O2", "-g", "-no-pie", "-foffload=nvptx-none",
                                     "-foffload-options=nvptx-none=-Wa,--no-verify",
                                     "-foffload-options=nvptx-none=-lm -latomic"});
  if (gccFor(source) == "gfortran")
    arguments.emplace_back("-foffload-options=nvptx-none=-lgfortran");
  arguments.push_back(source.native().starts_with('-') ? "." / source : source);
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  arguments.emplace_back("-lm");
  return arguments;
}

} // namespace heddle::toolchain
