// Where the tools keep what programs compile as they run.
#pragma once

#include "base/settings.h"

namespace heddle::clients {

/// It may not exist yet. Its number changes with the format of anything in it.
inline std::optional<std::filesystem::path> clientsFolder() {
  const auto cache = cacheFolder();
  return cache ? std::optional(*cache / "clients-1") : std::nullopt;
}

} // namespace heddle::clients
