#include "clients/folder.h"

#include "base/cache/store.h"
#include "base/error.h"
#include "base/folder_lock.h"
#include "base/settings.h"

#include <mutex>
#include <unistd.h>

namespace heddle::clients {

std::optional<std::filesystem::path> clientsFolder() {
  try {
    std::filesystem::path folder = cache::Store(cacheFolder(), cache::clients).folder();
    if (access(folder.c_str(), W_OK) != 0) return std::nullopt;
    return folder;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void holdClientsFolder() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (const auto root = cacheFolder())
      FolderLock(*root / cache::clients.folder, FolderLock::Kind::Shared).keepForProcess();
  });
}

} // namespace heddle::clients
