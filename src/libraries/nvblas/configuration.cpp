#include "libraries/nvblas/configuration.h"

#include "base/log.h"
#include "base/spelling.h"
#include "base/text.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace heddle::libraries::nvblas {
namespace {

bool readDevices(Configuration& configuration, std::istream& values) {
  for (std::string word; values >> word;) {
    int device = 0;
    // ALL0 is all that are like the first, and any two are alike enough here.
    if (word == "ALL" || word == "ALL0")
      configuration.usesAllDevices = true;
    else if (std::istringstream(word) >> device)
      configuration.devices.push_back(device);
    else
      return false;
  }
  return true;
}

/// False if the line makes no sense.
bool apply(Configuration& configuration, const std::string& keyword, std::istream& values) {
  constexpr std::string_view disabled = "NVBLAS_GPU_DISABLED_";
  if (keyword == "NVBLAS_LOGFILE") return static_cast<bool>(values >> configuration.logFile);
  if (keyword == "NVBLAS_CPU_BLAS_LIB")
    return static_cast<bool>(values >> configuration.cpuLibrary);
  if (keyword == "NVBLAS_GPU_LIST") return readDevices(configuration, values);
  if (keyword == "NVBLAS_TILE_DIM") {
    int edge = 0;
    if (values >> edge && edge > 0) configuration.tileEdge = edge;
    return edge > 0;
  }
  if (keyword == "NVBLAS_TRACE_LOG_ENABLED") {
    configuration.tracesCalls = true;
    return true;
  }
  if (keyword.starts_with(disabled)) {
    configuration.keptOnCpu.insert(lowerCase(keyword.substr(disabled.size())));
    return true;
  }
  // These only tune the speed of a real GPU.
  return keyword == "NVBLAS_AUTOPIN_MEM_ENABLED" || keyword.starts_with("NVBLAS_CPU_RATIO_");
}

} // namespace

Configuration Configuration::read() {
  const char* const named = secure_getenv("NVBLAS_CONFIG_FILE");
  const std::string path = named != nullptr ? named : "nvblas.conf";
  std::ifstream file(path);
  if (!file && named != nullptr)
    logWarning("cannot read " + path + ", which NVBLAS_CONFIG_FILE names");

  Configuration configuration;
  int number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (number == 1 && line.starts_with(byteOrderMark)) line.erase(0, byteOrderMark.size());
    std::istringstream words(line.substr(0, line.find('#')));
    if (std::string keyword; words >> keyword && !apply(configuration, keyword, words))
      logWarning(path + ":" + std::to_string(number) + ": NVBLAS ignores `" + printable(line) +
                 "`");
  }
  return configuration;
}

} // namespace heddle::libraries::nvblas
