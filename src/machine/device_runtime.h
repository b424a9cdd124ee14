// What one launch from the host, and all the grids that descend from it, ask of the device runtime.
//
// A kernel cannot wait for its children, so they run after it, one at a time in the order of their
// launches. That order is one that any streams and events allow.
#pragma once

#include "machine/engine.h"

#include <map>
#include <mutex>
#include <span>
#include <variant>

namespace heddle::machine {

/// Safe to use from several threads.
class DeviceRuntime {
public:
  /// Anything but a launch. Its memory was checked when it was queued.
  using Transfer = std::function<void()>;
  using Work = std::variant<Launch, Transfer>;

  /// What a kernel has said of a launch while it fills in the parameters.
  struct Configuration {
    uint64_t function = 0;
    Dim3 grid, block;
    uint32_t sharedBytes = 0;
  };

  DeviceRuntime(const Launch& root, Memory& memory) : root_(root), memory_(memory) {}
  DeviceRuntime(const DeviceRuntime&) = delete;
  DeviceRuntime& operator=(const DeviceRuntime&) = delete;
  ~DeviceRuntime();

  const Launch& root() const { return root_; }

  /// Device memory for a launch's parameters.
  uint64_t openBuffer(uint64_t bytes, const Configuration& configuration);
  /// Gives the buffer back. Empty if `address` is not that of an open one.
  std::optional<std::pair<Configuration, std::vector<std::byte>>> closeBuffer(uint64_t address);

  /// Work for the running grid's streams; tail work follows all the rest.
  void enqueue(Transfer transfer, bool isTail);
  /// The same for a grid. False if a GPU is sure to have too many launches pending.
  bool launch(Launch child, bool isTail);
  /// Call once a grid or transfer has ended.
  std::optional<Work> next();

  /// Sets the last error of a thread of the running grid, and returns what it was.
  uint32_t exchangeError(uint64_t block, uint32_t thread, uint32_t error);

private:
  struct Buffer {
    Configuration configuration;
    std::span<std::byte> bytes;
  };

  struct Queued {
    Work work;
    /// The launches that cannot be complete while it runs: its own, and its ancestors' but the
    /// root's.
    uint64_t depth = 0;
  };

  const Launch& root_;
  Memory& memory_;
  std::mutex mutex_;
  std::map<uint64_t, Buffer> buffers_;
  uint64_t depth_ = 0, childGrids_ = 0, tailGrids_ = 0; ///< Of the running grid.
  std::vector<Queued> children_, tails_;
  std::vector<Queued> pending_; ///< The last is next.
  std::map<std::pair<uint64_t, uint32_t>, uint32_t> errors_;
};

} // namespace heddle::machine
