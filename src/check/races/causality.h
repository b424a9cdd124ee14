// What each thread of a block knows to have happened before it. The barriers of the whole block
// and of whole warps are one number each, and all else is kept in clocks.
#pragma once

#include "check/races/clock.h"

#include <array>
#include <vector>

namespace heddle::check {

class Causality {
public:
  /// What a thread's latest fence of some scope lets its strong writes pass on.
  struct Fenced {
    Clock known;
    Time time = 0, warpTime = 0, blockTime = 0; ///< All 0 if `known` has those too.
    bool operator==(const Fenced&) const = default;
  };

  struct Knowledge {
    Clock known;
    std::array<Fenced, ir::scopeCount> fenced;
    std::array<Clock, ir::scopeCount> seen; ///< By relaxed reads. A fence makes it known.
    Clock
        heard; ///< What it would know if every flag that it polled had been released and acquired.

    bool operator==(const Knowledge&) const = default;
    /// Takes what `share` gives.
    Knowledge& operator|=(const Knowledge& other);
  };

  /// Scopes below `narrowest` need not be told apart. With `wholeWarps`, the lanes of a warp are
  /// one thread.
  Causality(unsigned warps, ir::Scope narrowest, bool wholeWarps = false)
      : warps_(warps), narrowest_(narrowest), wholeWarps_(wholeWarps) {}
  void start(uint64_t block);

  Time now() const { return now_; }
  /// All that the block did before this, but for asynchronous copies, is known to all of it.
  Time blockTime() const { return blockTime_; }
  /// Whether any thread knows, or has fenced, more than the barriers say.
  bool hasClocks() const { return hasClocks_; }

  bool precedes(const Moment& earlier, uint32_t thread) const;
  /// By the thread's own order, or by a barrier of its whole warp or block.
  bool precedesByBarriers(const Moment& earlier, uint32_t thread) const;
  /// Whether it would, had the thread fenced after its relaxed reads.
  bool hasSeen(const Moment& earlier, uint32_t thread) const;

  bool hasHeard(const Moment& earlier, uint32_t thread) const;

  void syncBlock();
  void syncWarp(Threads members);
  /// A shuffle orders no memory, but one lane may fence for another that it has heard from.
  void meet(Threads members);
  void fence(Threads threads, ir::Ordering ordering);

  /// All that these threads have done and know.
  Clock snapshot(Threads threads);
  /// What a relaxed write of theirs passes on within a scope.
  Clock fenced(Threads threads, ir::Scope scope) const;
  void learn(Threads threads, const Clock& clock);
  void see(Threads threads, ir::Scope scope, const Clock& clock);

  /// The same as `snapshot` and `learn`, for what is heard.
  Clock hearsay(Threads threads);
  void hear(Threads threads, const Clock& clock);

  // The two sides of a barrier among some warps.
  Knowledge share(Threads threads);
  void adopt(Threads threads, const Knowledge& knowledge);

  // Asynchronous copies.
  Clock copiesSoFar(Threads threads, ir::Completion line);
  void commit(Threads threads, ir::Completion line);
  void awaitGroups(Threads threads, ir::Completion line, uint32_t left);

private:
  struct Group {
    LaneMask lanes;
    Knowledge knowledge;
  };
  struct Commit {
    LaneMask lanes;
    Time time;
    ir::Completion line;
  };
  struct Warp {
    Time time = 0;
    std::vector<Group> groups; ///< Lanes that are in none know nothing.
    std::vector<Commit> commits;
  };

  const Knowledge* knowledgeOf(uint32_t thread) const;
  template <class Change> void update(Threads threads, Change change);
  Clock spellOut(const Fenced& fenced, Threads threads) const;
  Knowledge pooled(Threads threads) const;

  uint64_t block_ = 0;
  Time now_ = 0, blockTime_ = 0;
  bool hasClocks_ = false;
  std::vector<Warp> warps_;
  ir::Scope narrowest_;
  bool wholeWarps_;
};

} // namespace heddle::check
