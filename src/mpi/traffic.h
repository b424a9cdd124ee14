// What one call moves, and whom it waits for, from its start until it is complete.
#pragma once

#include "mpi/layout.h"
#include "mpi/members.h"

#include <optional>

namespace heddle::mpi {

inline ExchangeHost& host() { return *heddleExchangeHostV1(); }

/// Whether `heddle profile` is drawing a timeline.
bool hasTimeline();

/// A call's range on the timeline, for as long as this lives.
class OnTimeline {
public:
  explicit OnTimeline(std::string_view call) {
    if (hasTimeline()) host().enter(call);
  }
  OnTimeline(const OnTimeline&) = delete;
  OnTimeline& operator=(const OnTimeline&) = delete;
  ~OnTimeline() {
    if (hasTimeline()) host().leave();
  }
};

class Traffic {
public:
  /// A buffer that may be filled only in part.
  struct Inbox {
    std::shared_ptr<const Layout> layout;
    uint64_t address = 0;
    int64_t count = 0;
  };
  struct Envelope {
    int peer = noProcess, tag = 0;
  };
  /// Those that a collective cannot end without.
  struct Senders {
    bool all = false;
    std::vector<int> peers;
  };

  std::unique_ptr<Exchange> exchange; ///< Null unless it uses CUDA's memory.
  std::optional<Inbox> inbox;

  // These are set only for a timeline.
  std::shared_ptr<const Members> members;
  Envelope destination;
  bool receives = false;
  std::optional<Senders> collective;

  bool isEmpty() const { return !exchange && !members; }
  bool needsStatus() const { return inbox || receives; }
  bool isActive() const { return isActive_; }

  void start(bool awaited);
  /// `status` is null if what arrived is not known. Does nothing unless it is active.
  void finish(const Status* status);
  /// MPI goes on with it, and will not say when it is done.
  void detach();

private:
  void awaitSenders(const Status* status) const;

  bool isActive_ = false;
  int64_t round_ = 0; ///< Among the collectives of these members.
};

} // namespace heddle::mpi
