// A context: its streams and the order among them, its limits, and its sticky error.
#pragma once

#include "driver/handles.h"
#include "driver/stream.h"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <stop_token>
#include <vector>

namespace heddle::machine {
class Heap;
} // namespace heddle::machine

namespace heddle::driver {

class Device;

/// Which thread runs an operation.
enum class Runner : uint8_t {
  Stream,
  Caller,       ///< After waiting for its turn.
  CallerUnseen, ///< The same, though on a GPU the call returns once its turn has come.
  CallerIfIdle, ///< For work that takes less time than handing it over would.
};

/// Safe to use from several threads.
class Context : public Handled<CUcontext>, public std::enable_shared_from_this<Context> {
public:
  struct Preferences {
    std::atomic<unsigned> flags = 0;
    std::atomic<CUfunc_cache> cache = CU_FUNC_CACHE_PREFER_NONE;
    std::atomic<unsigned> attached = 0; ///< Users beside its creator, by cuCtxAttach.
  };

  explicit Context(Device& device) : device_(device) {}

  Device& device() const { return device_; }
  Preferences& preferences() { return preferences_; }

  /// A primary context keeps its handle when it is reset, so it may be activated many times.
  void activate();
  /// Waits for its work, then frees its memory, modules, streams and events.
  void deactivate();
  bool active() const { return life_ != 0; }
  /// Unique to this activation.
  uint64_t life() const { return life_; }

  CUresult fault() const { return fault_; }
  /// Only the first fault counts. It stops the context's other kernels, as on a GPU.
  void setFault(CUresult code);
  /// No GPU can do this. The context must have no work left.
  void clearFault();
  std::stop_token faultToken() const { return faulted_.get_token(); }
  /// Refuses with the sticky error, or because the context is destroyed.
  void requireUsable() const;

  size_t limit(CUlimit which) const;
  void setLimit(CUlimit which, size_t value);
  /// For the size of a buffer, once a kernel that uses the buffer has been launched.
  void fixLimit(CUlimit which) { fixedLimits_.at(which) = true; }

  /// Whether its kernels have been given the memory of a context on another device.
  bool hasPeer(const Context& peer) const;
  /// False if that changes nothing.
  bool setPeer(const Context& peer, bool enabled);

  /// What `malloc` in a kernel draws on. Each activation has its own.
  std::shared_ptr<machine::Heap> heap();

  std::shared_ptr<Stream> legacyStream() const;
  bool isLegacy(const Stream& stream) const;
  std::shared_ptr<Stream> createStream(unsigned flags, int priority);

  /// Puts an operation in a stream, behind `after` and whatever the legacy stream's rule requires.
  /// If the stream is being captured, a copy, a fill or a library call becomes a node, and the rest
  /// is refused.
  Milestone submit(Stream& stream, Operation operation, Runner runner,
                   std::vector<Milestone> after = {});

  /// Makes all later work of every stream wait for these.
  void holdBack(std::span<const Milestone> milestones);

  /// The work that synchronising waits for.
  std::vector<Milestone> unfinished() const;
  std::vector<Milestone> unfinished(const Stream& stream) const;

  /// Both are points of synchronisation: kernels' output appears, and a fault is reported.
  void await(std::span<const Milestone> milestones) const;
  CUresult query(std::span<const Milestone> milestones) const;
  void synchronize() const { await(unfinished()); }

private:
  Device& device_;
  Preferences preferences_;
  std::atomic<uint64_t> life_ = 0;
  std::atomic<CUresult> fault_ = CUDA_SUCCESS;
  std::stop_source faulted_;
  static constexpr size_t limitCount = CU_LIMIT_PERSISTING_L2_CACHE_SIZE + 1;
  std::array<std::atomic<size_t>, limitCount> limits_{};
  std::array<std::atomic<bool>, limitCount> fixedLimits_{};

  mutable std::mutex mutex_;
  std::shared_ptr<machine::Heap> heap_;
  std::shared_ptr<Stream> legacy_;
  std::vector<std::shared_ptr<Stream>> streams_; ///< The rest, until closed and idle.

  std::vector<Milestone> closedBlocking_, closedOthers_; ///< The ends of those, for tools.

  std::vector<Milestone> barriers_;
  std::set<uint64_t> peers_; ///< Their lives.

  void addBlockingStreams(std::vector<Milestone>& milestones) const;
};

} // namespace heddle::driver
