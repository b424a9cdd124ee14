#include "driver/visible_devices.h"

#include "base/log.h"
#include "base/log_once.h"
#include "base/process.h"
#include "driver/status.h"
#include "models/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <numeric>

namespace heddle::driver {
namespace {

/// An entry is a number, or enough of a UUID to tell which GPU it is.
std::optional<unsigned> deviceNamed(std::string_view entry, const models::Model& model,
                                    unsigned count) {
  entry.remove_prefix(std::min(entry.find_first_not_of(' '), entry.size()));
  unsigned index = 0;
  if (std::from_chars(entry.data(), entry.data() + entry.size(), index).ec == std::errc())
    return index < count ? std::optional(index) : std::nullopt;
  std::vector<unsigned> matches;
  for (index = 0; index < count && entry.starts_with("GPU-"); ++index)
    if (models::uuidText(model, index).starts_with(entry)) matches.push_back(index);
  return matches.size() == 1 ? std::optional(matches[0]) : std::nullopt;
}

} // namespace

std::vector<unsigned> visibleDevices(const models::Model& model, unsigned count) {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  std::vector<unsigned> visible(list == nullptr ? count : 0);
  std::iota(visible.begin(), visible.end(), 0);
  if (list == nullptr) return visible;

  for (const std::string& entry : split(list, ',')) {
    const auto index = deviceNamed(entry, model, count);
    if (!index) break; // What follows a bad entry does not count.
    require(std::ranges::count(visible, *index) == 0, CUDA_ERROR_INVALID_DEVICE);
    visible.push_back(*index);
  }
  // These two are how people ask for no GPU.
  if (visible.empty() && *list != '\0' && *list != '-')
    logOnce(logWarning, fmt::format("CUDA_VISIBLE_DEVICES={} names none of the {} GPUs of this "
                                    "run; unset it, or raise --count",
                                    list, count));
  require(!visible.empty(), CUDA_ERROR_NO_DEVICE);
  return visible;
}

} // namespace heddle::driver
