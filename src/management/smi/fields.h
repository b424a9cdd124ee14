// All that nvidia-smi says of a GPU, by the names that --query-gpu takes.
#pragma once

#include "management/gpu.h"

namespace heddle::management {

struct Field {
  std::string_view name, alias, unit;
  std::optional<std::string> value; ///< Empty if a virtual GPU has no such thing.

  /// With its unit.
  std::string text() const;
};

class Fields {
public:
  /// `count` is of all the machine's GPUs.
  Fields(const Gpu& gpu, size_t count);

  const std::vector<Field>& all() const { return fields_; }
  /// In any case. Throws Failure.
  const Field& operator[](std::string_view name) const;

private:
  std::vector<Field> fields_;
};

/// The local time, in the format of `strftime`.
std::string timeNow(const char* format);
/// "13.0".
std::string cudaVersionText();

} // namespace heddle::management
