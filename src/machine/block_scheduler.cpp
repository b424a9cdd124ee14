#include "machine/block_scheduler.h"

#include "base/bits.h"
#include "machine/cluster.h"
#include "machine/shuffle.h"

#include <thread>

namespace heddle::machine {
namespace {

using Clock = std::chrono::steady_clock;

/// Clusters that no launch is using. Their memory is worth keeping, as most launches are short.
class SpareClusters {
public:
  static SpareClusters& instance() {
    static auto* const spares = new SpareClusters; // Launches outlive static destructors.
    return *spares;
  }

  std::unique_ptr<Cluster> take() {
    const std::lock_guard lock(mutex_);
    if (clusters_.empty()) return std::make_unique<Cluster>();
    std::unique_ptr<Cluster> cluster = std::move(clusters_.back());
    clusters_.pop_back();
    return cluster;
  }

  void give(std::unique_ptr<Cluster> cluster, size_t most) {
    cluster->retire();
    const std::lock_guard lock(mutex_);
    if (clusters_.size() < most) clusters_.push_back(std::move(cluster));
  }

private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Cluster>> clusters_;
};

class BlockScheduler {
public:
  BlockScheduler(GridRun& grid, TieredCode& code) : grid_(grid), code_(code) {}

  void run() {
    while (!grid_.stopped() && (!waiting_.empty() || startCluster()))
      if (!waiting_.empty()) revisitWaiting();
    for (const auto& cluster : waiting_) cluster->noteUnfinished();
    if (claimed_.empty()) claimed_ = grid_.claim(1);
    if (!claimed_.empty())
      grid_.noteUnfinished(grid_.blockOf(clusterAt(claimed_.next), 0), ", which had not started");
    for (auto& cluster : idle_)
      SpareClusters::instance().give(std::move(cluster), grid_.options().threads);
  }

private:
  /// Runs the next cluster as far as it goes. False if there is none.
  bool startCluster() {
    const Code& code = code_.best();
    // Blocks that can wait for each other must start in order.
    constexpr uint64_t longestRun = 256;
    if (claimed_.empty()) claimed_ = grid_.claim(code_.mayYield() ? 1 : longestRun);
    if (claimed_.empty()) return false;
    if (idle_.empty()) idle_.push_back(SpareClusters::instance().take());
    idle_.back()->start(grid_, code, clusterAt(claimed_.next++));
    if (advance(*idle_.back()) == Progress::Yielded) {
      if (waiting_.empty()) noteChange();
      waiting_.push_back(std::move(idle_.back()));
      idle_.pop_back();
    }
    return true;
  }

  /// The cluster whose turn it is to start.
  uint64_t clusterAt(uint64_t turn) const {
    const std::optional<uint64_t>& seed = grid_.options().shuffle;
    if (!seed) return turn;
    // Blocks may wait for earlier ones, so those trade places only with others that fit beside
    // them.
    constexpr uint64_t widestWindow = 64;
    const uint64_t window =
        code_.mayYield() ? std::min(widestWindow, mostResident()) : grid_.clusters();
    const uint64_t first = turn - turn % window;
    return first + shuffled(turn - first, std::min(window, grid_.clusters() - first),
                            nextSeed(*seed, first));
  }

  Progress advance(Cluster& cluster) {
    if (!code_.wantsTimes()) return cluster.run();
    const Clock::time_point start = Clock::now();
    const Progress progress = cluster.run();
    const uint64_t left = grid_.unclaimedClusters() + (claimed_.end - claimed_.next);
    // A block that yields may have been waiting, which compiled code does no faster.
    const bool finished = progress == Progress::Finished;
    code_.charge((Clock::now() - start) / (finished ? 1 : 4), finished ? left : 0);
    return progress;
  }

  void revisitWaiting() {
    for (auto& cluster : waiting_)
      if (advance(*cluster) != Progress::Yielded) idle_.push_back(std::move(cluster));
    if (std::erase(waiting_, nullptr) > 0) noteChange();

    if (!grid_.launch().cooperative && isPatient()) return;
    for (size_t more = waiting_.size(); more > 0 && waiting_.size() < mostResident(); --more)
      if (grid_.stopped() || !startCluster()) break;
    std::this_thread::yield();
    noteChange();
  }

  /// A short wait is usually for a block on another thread. A replay cannot go by the clock.
  bool isPatient() {
    constexpr auto patience = std::chrono::microseconds(200);
    constexpr unsigned patienceInVisits = 4;
    if (grid_.isRepeatable()) return ++visitsSinceChange_ < patienceInVisits;
    return Clock::now() - lastChange_ < patience;
  }

  void noteChange() {
    lastChange_ = Clock::now();
    visitsSinceChange_ = 0;
  }

  uint64_t mostResident() const {
    const EngineOptions& gpu = grid_.options();
    const uint64_t threads = alignUp(grid_.launch().block.volume(), warpSize);
    const uint64_t each = std::clamp<uint64_t>(gpu.threadsPerMultiprocessor / threads, 1,
                                               gpu.blocksPerMultiprocessor);
    return ceilDiv(gpu.multiprocessors * each, grid_.launch().cluster.volume());
  }

  GridRun& grid_;
  TieredCode& code_;
  GridRun::ClusterRange claimed_;
  std::vector<std::unique_ptr<Cluster>> waiting_, idle_;
  Clock::time_point lastChange_;
  unsigned visitsSinceChange_ = 0;
};

} // namespace

void runBlocks(GridRun& grid, TieredCode& code) {
  try {
    BlockScheduler(grid, code).run();
  } catch (...) {
    grid.abandon(std::current_exception());
  }
}

} // namespace heddle::machine
