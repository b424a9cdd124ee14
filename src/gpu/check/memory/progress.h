// Which of the GPU's work has ended, known without waiting for any of it.
#pragma once

#include "gpu/queue.h"

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace heddle::gpu {

using Lock = std::unique_lock<std::mutex>;

/// Lets go of the checker's lock for as long as `call` takes.
template <class Call> auto withoutLock(Lock& lock, const Call& call) {
  struct Relock {
    Lock& lock;
    ~Relock() { lock.lock(); }
  };
  lock.unlock();
  const Relock relock{lock};
  return call();
}

/// The checker's lock guards it.
class Progress {
public:
  /// Work is numbered as it begins, throughout the process.
  using Ticket = uint64_t;
  /// This alone needs no lock.
  static Ticket nextTicket();

  /// Before anything of it is queued.
  Ticket begin();
  /// After all of it is.
  void queued(Ticket ticket, const Queue& queue);

  /// Brings the answers below up to date.
  void poll();
  bool hasEnded(Ticket ticket) const { return !unfinished_.contains(ticket); }
  bool allEndedBefore(Ticket ticket) const {
    return unfinished_.empty() || *unfinished_.begin() >= ticket;
  }
  /// The last error that asking gave, as it does for ever once a kernel has faulted.
  CUresult takeFailure() { return std::exchange(failure_, CUDA_SUCCESS); }

  /// Its work ends with it.
  void ended(const Context& context);

private:
  struct Mark {
    CUevent event = nullptr;
    std::vector<Ticket> tickets;
  };

  struct Lanes {
    std::map<unsigned long long, std::deque<Mark>> streams;
    std::vector<CUevent> spareEvents;
    std::vector<Ticket> unmarked;
  };

  void poll(Lanes& lanes);

  std::set<Ticket> unfinished_;
  std::map<Context, Lanes> contexts_;
  CUresult failure_ = CUDA_SUCCESS;
};

/// All that is queued while it lasts is one piece of work. The lock is held at both of its ends.
class TrackedWork {
public:
  TrackedWork(Progress& progress, const Queue& queue)
      : progress_(progress), queue_(queue), ticket_(progress_.begin()) {}
  TrackedWork(const TrackedWork&) = delete;
  TrackedWork& operator=(const TrackedWork&) = delete;
  ~TrackedWork() { progress_.queued(ticket_, queue_); }

  Progress::Ticket ticket() const { return ticket_; }

private:
  Progress& progress_;
  Queue queue_;
  Progress::Ticket ticket_;
};

} // namespace heddle::gpu
