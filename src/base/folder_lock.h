// Tells other processes that a folder is in use. The system lets go of it however the process ends.
#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>

namespace heddle {

class FolderLock {
public:
  enum class Kind : uint8_t { Shared, Sole, SoleIfFree };

  FolderLock() = default;
  /// Waits for it, but for SoleIfFree. Where folders cannot be locked, it is always to be had.
  FolderLock(const std::filesystem::path& folder, Kind kind);
  FolderLock(FolderLock&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FolderLock& operator=(FolderLock&&) = delete;
  ~FolderLock();

  /// False if the folder is not there, or is not free.
  explicit operator bool() const { return descriptor_ >= 0; }

  /// Holds it until this process ends or becomes another program.
  void keepForProcess() { descriptor_ = -1; }
  /// Holds it until the programs that this process starts, or becomes, have ended too.
  void keepForPrograms();

private:
  int descriptor_ = -1;
};

} // namespace heddle
