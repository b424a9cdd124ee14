// Copies that take turns with kernels which do not use their memory.
//
// The program is simulated with those copies taken out of their streams, so that each waits only
// for the work that shares its memory. All else keeps its order. What the host computes cannot be
// seen, so no copy moves past a *fence*: a step that suggests that the host needed what came
// before.
#include "profile/timeline/hazards.h"
#include "profile/timeline/study.h"
#include "report/units.h"

#include <fmt/core.h>

#include <utility>

namespace heddle::profile::timeline {
namespace {

/// Overlap takes more work than the other fixes.
constexpr double leastPart = 0.1;
/// The host fetches so little only to decide what to do next.
constexpr uint64_t mostDecidingBytes = 4096;

class Rearrangement {
public:
  explicit Rearrangement(const Study& study)
      : study_(study), trace_(study.trace), servesKernel_(trace_.steps.size()) {
    findHazards();
    chooseCopies();
  }

  std::vector<uint32_t> moved;

  /// A copy that moves becomes a new task at the end, and leaves a join in its place.
  std::pair<std::vector<Task>, Edges> build() const {
    std::vector<Task> tasks = study_.tasks();
    std::vector<uint32_t> taskOf(trace_.steps.size()), unfenced, after;
    std::map<int32_t, uint32_t> lastOnEngine;
    Edges edges, ofMoved;
    uint32_t fence = noStep;
    for (uint32_t index = 0; index < trace_.steps.size(); ++index, after.clear()) {
      for (const uint32_t earlier : hazards_[index])
        if (roles_[index] == Role::Moves || roles_[earlier] == Role::Moves)
          after.push_back(taskOf[earlier]);
      taskOf[index] = roles_[index] == Role::Moves ? tasks.size() : index;
      if (roles_[index] == Role::Moves) {
        tasks.push_back(std::exchange(tasks[index], {}));
        if (fence != noStep) after.push_back(fence);
        const auto [last, isFirst] = lastOnEngine.try_emplace(laneOf(index), taskOf[index]);
        if (!isFirst) after.push_back(std::exchange(last->second, taskOf[index]));
        ofMoved.add(after);
        after.clear();
        unfenced.push_back(taskOf[index]);
      } else if (roles_[index] == Role::Fence) {
        after.insert(after.end(), unfenced.begin(), unfenced.end());
        if (fence != noStep) after.push_back(fence);
        unfenced.clear();
        fence = index;
      }
      after.insert(after.end(), trace_.after[index].begin(), trace_.after[index].end());
      edges.add(after);
    }
    for (size_t index = 0; index < ofMoved.size(); ++index) edges.add(ofMoved[index]);
    return {std::move(tasks), std::move(edges)};
  }

private:
  enum class Role : uint8_t { Stays, Moves, Fence };

  /// The copies that move in one direction of one GPU keep their order, as if in one stream.
  int32_t laneOf(uint32_t copy) const {
    const Transfer& transfer = trace_.transfers[trace_.steps[copy].detail];
    return transfer.to.onHost() ? 2 * transfer.from.gpu : 2 * transfer.to.gpu + 1;
  }

  void findHazards() {
    Hazards hazards;
    std::vector<uint32_t> after;
    for (uint32_t index = 0; index < trace_.steps.size(); ++index, after.clear()) {
      const Step& step = trace_.steps[index];
      const bool crosses = trace_.crossesHostLink(step);
      const uint64_t lane = crosses ? ~static_cast<uint64_t>(laneOf(index)) : step.stream;
      if (step.kind == Kind::Kernel || step.kind == Kind::Copy || step.kind == Kind::Fill)
        for (const Touch& touch : trace_.touches[index]) hazards.add(index, lane, touch, after);
      for (const uint32_t earlier : after) {
        if (step.kind == Kind::Kernel) servesKernel_[earlier] = true;
        if (trace_.steps[earlier].kind == Kind::Kernel) servesKernel_[index] = true;
      }
      hazards_.add(after);
    }
  }

  void chooseCopies() {
    for (uint32_t index = 0; index < trace_.steps.size(); ++index) {
      const Role role = roles_.emplace_back(roleOf(index));
      if (role == Role::Moves) moved.push_back(index);
      if (role == Role::Fence) onHost_.clear();
      if (!trace_.crossesHostLink(trace_.steps[index])) continue;
      const Touch& buffer = hostSideOf(index);
      onHost_.assign(buffer.start, buffer.end, buffer.writes);
    }
  }

  const Touch& hostSideOf(uint32_t copy) const {
    return trace_.touches[copy][trace_.transfers[trace_.steps[copy].detail].to.onHost() ? 1 : 0];
  }

  Role roleOf(uint32_t index) const {
    const Step& step = trace_.steps[index];
    if (step.kind == Kind::Free || step.kind == Kind::Event || step.kind == Kind::Foreign ||
        step.kind == Kind::HostUse || step.kind == Kind::Post || trace_.mayUseAnyMemory(index))
      return Role::Fence;
    if (!trace_.crossesHostLink(step) || !study_.remains(index)) return Role::Stays;

    // If the host's buffer is used again, the host has emptied or filled it in between. A result
    // may well go back to where its input came from, though.
    const Touch& buffer = hostSideOf(index);
    bool reused = false;
    onHost_.forEach(buffer.start, buffer.end,
                    [&](bool written, uint64_t) { reused |= written || !buffer.writes; });
    if (reused || (buffer.writes && trace_.transfers[step.detail].bytes <= mostDecidingBytes))
      return Role::Fence;
    // A copy that seems to serve no kernel may feed a texture or constant memory.
    return servesKernel_[index] ? Role::Moves : Role::Stays;
  }

  const Study& study_;
  const Trace& trace_;
  Edges hazards_;
  std::vector<bool> servesKernel_;
  std::vector<Role> roles_;
  RangeMap<bool>
      onHost_; ///< What copies have used since the last fence, and whether they wrote it.
};

} // namespace

void findMissedOverlap(Study& study) {
  const auto crosses = [&](const Step& step) { return study.trace.crossesHostLink(step); };
  if (std::ranges::none_of(study.trace.steps, crosses)) return;
  const Rearrangement rearrangement(study);
  if (rearrangement.moved.empty()) return;
  const auto [tasks, after] = rearrangement.build();
  const auto gainUs = study.attempt(tasks, after, leastPart);
  if (!gainUs) return;

  uint64_t bytes = 0;
  for (const uint32_t copy : rearrangement.moved)
    bytes += study.trace.transfers[study.trace.steps[copy].detail].bytes;
  study.advise(
      "missed-overlap", study.suspects(rearrangement.moved)[0].line, *gainUs,
      fmt::format(
          "{} {} {}, the largest part here, in turn with kernels and copies that use other memory",
          report::counted(rearrangement.moved.size(), "copy", "copies"),
          rearrangement.moved.size() == 1 ? "moves" : "move", report::formatBytes(bytes)),
      "give each independent piece of work a stream of its own, copy with cudaMemcpyAsync "
      "from pinned memory, and synchronise once, at the end");
}

} // namespace heddle::profile::timeline
