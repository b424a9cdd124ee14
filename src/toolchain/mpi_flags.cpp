#include "toolchain/mpi_flags.h"

#include "base/error.h"
#include "base/files.h"
#include "base/spelling.h"
#include "base/text.h"
#include "toolchain/directives.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace heddle::toolchain {
namespace {

enum class Need : uint8_t { None, Conditional, Certain };

Need needOfMpi(std::string_view text) {
  Need need = Need::None;
  int conditions = 0;
  for (std::string& line : linesOf(lowerCase(text))) {
    std::erase_if(line, [](char c) { return c == ' ' || c == '\t'; });
    line.resize(std::min(line.size(), line.find_first_of(",!/")));
    if (line.starts_with("#if")) ++conditions;
    if (line.starts_with("#endif")) --conditions;
    if (std::ranges::count(std::array{"#include<mpi.h>", "#include\"mpi.h\"", "usempi",
                                      "usempi_f08", "include'mpif.h'", "include\"mpif.h\""},
                           line) != 0)
      need = std::max(need, conditions > 0 ? Need::Conditional : Need::Certain);
  }
  return need;
}

} // namespace

Command mpiFlags(const std::filesystem::path& source, const Command& usersFlags) {
  const Need need = needOfMpi(readFile(source).value_or(""));
  if (need == Need::None) return {};
  const std::string_view gcc = gccFor(source);
  const char* name = gcc == "gcc" ? "mpicc" : gcc == "gfortran" ? "mpifort" : "mpicxx";
  const auto compiler = findInPath(name);
  const ToolResult shown = compiler ? runTool({*compiler, "--showme:link"}) : ToolResult();
  if (!shown.succeeded) {
    // It may compile without MPI, or the flags may name another.
    if (need == Need::Conditional || !usersFlags.empty()) return {};
    fail(ErrorKind::InvalidInput,
         "{} uses MPI, and Open MPI's {} is not in PATH; install libopenmpi-dev, or build the "
         "program yourself and run that",
         source.native(), name);
  }
  Command flags;
  std::istringstream words(runTool({*compiler, "--showme:compile"}).output + ' ' + shown.output);
  for (std::string word; words >> word;) {
    const bool suitsNvcc =
        word.starts_with("-I") || word.starts_with("-L") || word.starts_with("-l");
    if (!gcc.empty() || suitsNvcc)
      flags.push_back(word);
    else if (word.starts_with("-Wl,"))
      flags.push_back("-Xlinker=" + word.substr(4));
    else
      flags.push_back("-Xcompiler=" + word);
  }
  return flags;
}

} // namespace heddle::toolchain
