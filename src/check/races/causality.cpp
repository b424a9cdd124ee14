#include "check/races/causality.h"

#include <algorithm>
#include <utility>

namespace heddle::check {
namespace {

constexpr LaneMask allLanes = ~LaneMask{0};

} // namespace

Causality::Knowledge& Causality::Knowledge::operator|=(const Knowledge& other) {
  known |= other.known;
  heard |= other.heard;
  for (size_t scope = 0; scope < ir::scopeCount; ++scope) {
    fenced[scope].known |= other.fenced[scope].known;
    seen[scope] |= other.seen[scope];
  }
  return *this;
}

void Causality::start(uint64_t block) {
  block_ = block;
  now_ = blockTime_ = 1;
  hasClocks_ = false;
  for (Warp& warp : warps_) {
    warp.time = 0;
    warp.groups.clear();
    warp.commits.clear();
  }
}

const Causality::Knowledge* Causality::knowledgeOf(uint32_t thread) const {
  for (const Group& group : warps_[thread / warpSize].groups)
    if (group.lanes >> thread % warpSize & 1) return &group.knowledge;
  return nullptr;
}

bool Causality::precedesByBarriers(const Moment& earlier, uint32_t thread) const {
  const unsigned warp = thread / warpSize;
  return earlier.block == block_ && earlier.line == ir::Completion::Nothing &&
         (earlier.thread == thread || earlier.time < blockTime_ ||
          (earlier.thread / warpSize == warp && (wholeWarps_ || earlier.time < warps_[warp].time)));
}

bool Causality::precedes(const Moment& earlier, uint32_t thread) const {
  if (precedesByBarriers(earlier, thread)) return true;
  const Knowledge* knowledge = knowledgeOf(thread);
  return knowledge && knowledge->known.covers(earlier);
}

bool Causality::hasSeen(const Moment& earlier, uint32_t thread) const {
  const Knowledge* knowledge = knowledgeOf(thread);
  return knowledge && std::ranges::any_of(knowledge->seen, [&](const Clock& clock) {
           return clock.covers(earlier);
         });
}

bool Causality::hasHeard(const Moment& earlier, uint32_t thread) const {
  const Knowledge* knowledge = knowledgeOf(thread);
  return knowledge && knowledge->heard.covers(earlier);
}

/// Lanes that end up knowing the same stay in one group.
template <class Change> void Causality::update(Threads threads, Change change) {
  hasClocks_ = true;
  if (wholeWarps_) threads.lanes = allLanes;
  std::vector<Group>& groups = warps_[threads.warp].groups;
  if (groups.empty()) groups.push_back({allLanes});
  for (size_t i = groups.size(); i-- > 0;) {
    const LaneMask chosen = groups[i].lanes & threads.lanes;
    if (chosen == 0) continue;
    Group changed{chosen, groups[i].knowledge};
    change(changed.knowledge);
    groups[i].lanes &= ~chosen;
    // Those that are still to be changed come first, and must not take it in.
    const auto twin = std::ranges::find_if(groups, [&](const Group& other) {
      return ((other.lanes & threads.lanes) == 0 || &other > &groups[i]) && &other != &groups[i] &&
             other.knowledge == changed.knowledge;
    });
    if (twin != groups.end())
      twin->lanes |= chosen;
    else
      groups.push_back(std::move(changed));
  }
  std::erase_if(groups, [](const Group& group) { return group.lanes == 0; });
}

Clock Causality::spellOut(const Fenced& fenced, Threads threads) const {
  if (fenced.time == 0) return fenced.known;
  if (wholeWarps_) threads.lanes = allLanes;
  Clock own = Clock::ofLanes(block_, threads.warp, threads.lanes, fenced.time, fenced.warpTime);
  if (fenced.blockTime > 1) own |= Clock::ofBlock(block_, fenced.blockTime);
  return own | fenced.known;
}

Causality::Knowledge Causality::pooled(Threads threads) const {
  Knowledge all;
  for (const Group& group : warps_[threads.warp].groups) {
    const LaneMask lanes = group.lanes & threads.lanes;
    if (lanes == 0) continue;
    all |= group.knowledge;
    for (size_t scope = 0; scope < ir::scopeCount; ++scope)
      all.fenced[scope].known |= spellOut(group.knowledge.fenced[scope], {threads.warp, lanes});
  }
  return all;
}

void Causality::syncBlock() {
  blockTime_ = ++now_;
  if (!hasClocks_) return;
  Knowledge all;
  for (unsigned warp = 0; warp < warps_.size(); ++warp) all |= pooled({warp, allLanes});
  for (Warp& warp : warps_) warp.groups.assign(1, {allLanes, all});
}

void Causality::syncWarp(Threads members) {
  if (wholeWarps_) return;
  if (members.lanes != allLanes) {
    Knowledge all = pooled(members);
    all.known |= Clock::ofLanes(block_, members.warp, members.lanes, ++now_);
    return update(members, [&](Knowledge& own) { own = all; });
  }
  Warp& warp = warps_[members.warp];
  warp.time = ++now_;
  if (!warp.groups.empty()) warp.groups.assign(1, {allLanes, pooled(members)});
}

void Causality::meet(Threads members) {
  if (wholeWarps_) return;
  const std::vector<Group>& groups = warps_[members.warp].groups;
  const auto isSpeltOut = [](const Fenced& fenced) { return fenced.time == 0; };
  if (groups.empty() ||
      (groups.size() == 1 && std::ranges::all_of(groups[0].knowledge.fenced, isSpeltOut)))
    return;
  const Knowledge all = pooled(members);
  update(members, [&](Knowledge& own) {
    own.fenced = all.fenced;
    own.seen = all.seen;
    own.heard = all.heard;
  });
}

void Causality::fence(Threads threads, ir::Ordering ordering) {
  const Time time = ++now_;
  const auto first = static_cast<size_t>(narrowest_), last = static_cast<size_t>(ordering.scope);
  update(threads, [&](Knowledge& own) {
    for (size_t scope = first; scope <= last && ir::acquires(ordering.semantics); ++scope)
      own.known |= std::exchange(own.seen[scope], {});
    for (size_t scope = first; scope <= last && ir::releases(ordering.semantics); ++scope)
      own.fenced[scope] = {own.known, time, warps_[threads.warp].time, blockTime_};
  });
}

Clock Causality::snapshot(Threads threads) {
  Fenced all{{}, ++now_, warps_[threads.warp].time, blockTime_};
  for (const Group& group : warps_[threads.warp].groups)
    if (group.lanes & threads.lanes) all.known |= group.knowledge.known;
  return spellOut(all, threads);
}

Clock Causality::fenced(Threads threads, ir::Scope scope) const {
  Clock all;
  for (const Group& group : warps_[threads.warp].groups)
    if (const LaneMask lanes = group.lanes & threads.lanes)
      all |= spellOut(group.knowledge.fenced[static_cast<size_t>(scope)], {threads.warp, lanes});
  return all;
}

void Causality::learn(Threads threads, const Clock& clock) {
  if (clock) update(threads, [&](Knowledge& own) { own.known |= clock; });
}

void Causality::see(Threads threads, ir::Scope scope, const Clock& clock) {
  if (clock)
    update(threads, [&](Knowledge& own) { own.seen[static_cast<size_t>(scope)] |= clock; });
}

Clock Causality::hearsay(Threads threads) {
  Clock all = snapshot(threads);
  for (const Group& group : warps_[threads.warp].groups)
    if (group.lanes & threads.lanes) all |= group.knowledge.heard;
  return all;
}

void Causality::hear(Threads threads, const Clock& clock) {
  if (clock) update(threads, [&](Knowledge& own) { own.heard |= clock; });
}

Causality::Knowledge Causality::share(Threads threads) {
  Knowledge all = pooled(threads);
  all.known = snapshot(threads);
  return all;
}

void Causality::adopt(Threads threads, const Knowledge& knowledge) {
  update(threads, [&](Knowledge& own) { own |= knowledge; });
}

Clock Causality::copiesSoFar(Threads threads, ir::Completion line) {
  return Clock::ofLanes(block_, threads.warp, threads.lanes, ++now_, 0, line);
}

void Causality::commit(Threads threads, ir::Completion line) {
  constexpr size_t longest = 1024;
  std::vector<Commit>& commits = warps_[threads.warp].commits;
  // The oldest of so many groups count as done.
  if (commits.size() == longest) {
    for (const Commit& old : std::span(commits).first(longest / 2))
      learn({threads.warp, old.lanes},
            Clock::ofLanes(block_, threads.warp, old.lanes, old.time, 0, old.line));
    commits.erase(commits.begin(), commits.begin() + longest / 2);
  }
  commits.push_back({threads.lanes, ++now_, line});
}

void Causality::awaitGroups(Threads threads, ir::Completion line, uint32_t left) {
  std::vector<Commit>& commits = warps_[threads.warp].commits;
  std::array<uint32_t, warpSize> newer{};
  LaneMask served = 0;
  for (size_t i = commits.size(); i-- > 0;) {
    Commit& commit = commits[i];
    if (commit.line != line) continue;
    LaneMask done = 0;
    machine::forEachLane(commit.lanes & threads.lanes,
                         [&](unsigned lane) { done |= LaneMask{newer[lane]++ >= left} << lane; });
    if (const LaneMask latest = done & ~served)
      learn({threads.warp, latest},
            Clock::ofLanes(block_, threads.warp, latest, commit.time, 0, line));
    served |= done;
    commit.lanes &= ~done;
  }
  std::erase_if(commits, [](const Commit& commit) { return commit.lanes == 0; });
}

} // namespace heddle::check
