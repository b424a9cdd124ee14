// The files that a command writes its report to.
#pragma once

#include "base/output_file.h"

#include <functional>
#include <list>
#include <optional>
#include <vector>

namespace heddle::cli {

class Outputs {
public:
  using Writer = std::function<std::string()>;
  struct Output {
    std::optional<std::string> path; ///< Empty if nobody asked for it.
    Writer writer;
  };

  /// Checks the paths. `inputs` are files that no report may replace. Throws Error.
  Outputs(std::vector<Output> outputs, std::vector<std::string> inputs);

  /// False if one could not be written.
  bool write();

private:
  struct Opened {
    Opened(const std::string& path, Writer writer)
        : file(path, "the report"), writer(std::move(writer)) {}

    OutputFile file;
    Writer writer;
  };

  std::list<Opened> files_;
};

} // namespace heddle::cli
