#include "cli/outputs.h"

#include "base/error.h"
#include "base/log.h"

#include <algorithm>

namespace heddle::cli {

Outputs::Outputs(std::vector<Output> outputs, std::vector<std::string> inputs) {
  for (auto& [path, writer] : outputs) {
    if (!path) continue;
    const OutputFile& file = files_.emplace_back(*path, std::move(writer)).file;
    if (std::ranges::any_of(inputs, [&](const std::string& input) { return file.is(input); }))
      fail(ErrorKind::InvalidInput, "a report would overwrite {}, which this run uses too", *path);
    inputs.push_back(*path);
  }
}

bool Outputs::write() {
  bool written = true;
  for (auto& [file, writer] : files_) {
    try {
      file.write(writer());
    } catch (const Error& error) {
      logError(error.what());
      written = false;
    }
  }
  return written;
}

} // namespace heddle::cli
