#include "models/identity.h"

#include "base/process.h"

#include <fmt/core.h>

namespace heddle::models {

unsigned gpuCount(const Model& model, const Settings& settings) {
  return environmentValue(variable::count).empty() ? model.gpus : settings.count;
}

std::string uuidBytes(const Model& model, unsigned index) {
  return fmt::format("{:02}-heddle-{:-<6.6}", index, model.name).substr(0, 16);
}

std::string uuidText(const Model& model, unsigned index) {
  const std::string bytes = uuidBytes(model, index);
  std::string text = "GPU";
  for (size_t i = 0; i < bytes.size(); ++i)
    text += fmt::format("{}{:02x}", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                        static_cast<uint8_t>(bytes[i]));
  return text;
}

} // namespace heddle::models
