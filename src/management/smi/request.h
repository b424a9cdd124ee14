// nvidia-smi's command line, as data.
#pragma once

#include "base/process.h"

#include <chrono>
#include <stdexcept>

namespace heddle::management {

/// Carries the status that NVIDIA's program would give.
class Failure : public std::runtime_error {
public:
  enum Status : uint8_t { BadArgument = 2, NotFound = 6, Other = 255 };

  Failure(Status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

private:
  Status status_;
};

struct Request {
  enum class Kind : uint8_t { Table, List, Details, Gpus, Processes, Fields, Version, Help };

  Kind kind = Kind::Table;
  std::vector<std::string> ids, fields, sections;
  bool xml = false, units = false; ///< The second asks about S-class units, and not about GPUs.
  bool csv = false, noHeader = false, noUnits = false;
  std::string file;                    ///< Empty for stdout.
  std::chrono::milliseconds period{0}; ///< Zero to answer once.
};

/// `words` does not include the program's name. Throws Failure.
Request parseRequest(const Command& words);

extern const std::string_view usage;

} // namespace heddle::management
