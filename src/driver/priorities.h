// What a stream's priority does. A GPU starts no block while a more urgent kernel has blocks
// waiting for room, so blocks wait for the more urgent kernels that do not fit on the GPU at once.
#pragma once

#include "machine/engine.h"
#include "models/model.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>

namespace heddle::driver {

/// Of one device. Safe to use from several threads.
class Priorities {
public:
  /// A kernel's turn on the device, which making this waits for. Lower numbers are more urgent.
  class Turn {
  public:
    Turn(Priorities& all, const models::Model& model, const machine::Launch& launch, int priority);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    /// Waits, unless a GPU would have started all of the kernel's blocks together.
    void beforeBlocks();

  private:
    bool fillsGpu() const;
    bool isOutranked() const { return all_.mostUrgent_ < priority_ && patient_; }
    void giveWay();

    Priorities& all_;
    const models::Model& model_;
    const machine::Launch& launch_;
    int priority_;
    std::atomic<bool> patient_ = true;
    std::optional<std::multiset<int>::iterator> entry_;
  };

private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::multiset<int> filling_;      ///< The priorities of the running kernels that fill the GPU.
  std::atomic<int> mostUrgent_ = 0; ///< The first of those, or else the least of all priorities.
  std::atomic<uint64_t> steps_ = 0; ///< How often those kernels have started blocks.
};

} // namespace heddle::driver
