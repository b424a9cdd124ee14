#include "base/toolkit.h"

#include "base/process.h"

#include <algorithm>

namespace heddle {
namespace {

namespace fs = std::filesystem;

// nvcc looks for the rest of its toolkit beside the path that it was started by. A link to a
// program of another name is a wrapper, such as ccache, which goes by the link's name.
fs::path followLink(const fs::path& program) {
  const fs::path target = fs::canonical(program);
  return target.filename() == program.filename() ? target : fs::absolute(program);
}

} // namespace

bool toolkitsAreHidden() { return environmentValue("HEDDLE_TOOLKIT") == "none"; }

std::vector<fs::path> toolkitPrograms(std::string_view name, const fs::path& ownToolkit) {
  std::vector<fs::path> programs;
  if (toolkitsAreHidden()) return programs;
  const auto consider = [&](const fs::path& file) {
    if (!isExecutableFile(file)) return;
    fs::path program = followLink(file);
    if (std::ranges::count(programs, program) == 0) programs.push_back(std::move(program));
  };
  if (const auto inPath = findInPath(name)) consider(*inPath);
  for (const fs::path& toolkit :
       std::initializer_list<fs::path>{environmentValue("CUDA_HOME"), environmentValue("CUDA_PATH"),
                                       "/usr/local/cuda", ownToolkit}) {
    if (!toolkit.empty()) consider(toolkit / "bin" / name);
  }
  return programs;
}

} // namespace heddle
