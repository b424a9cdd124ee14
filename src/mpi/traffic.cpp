#include "mpi/traffic.h"

#include "base/bits.h"

#include <utility>

namespace heddle::mpi {
namespace {

enum Counted : uint8_t { Sent, Received, Collectives };

/// How many have come before.
int64_t countNext(Counted what, uint64_t key) {
  struct Counts {
    std::mutex mutex;
    std::unordered_map<uint64_t, int64_t> byKey;
  };
  static auto* const counts = new Counts();
  const std::lock_guard lock(counts->mutex);
  return counts->byKey[keyOf({what, static_cast<int64_t>(key)})]++;
}

// Whatever the communicator, the nth message that arrives cannot do so before n have been sent.
uint64_t keyOfNextMessage(Counted side, int from, int to, int tag) {
  return keyOf({from, to, tag, countNext(side, keyOf({from, to, tag}))});
}

/// With no `sender`, it is the key that all members post.
uint64_t keyOfRound(const Members& members, int64_t round, int sender = noProcess) {
  return keyOf({static_cast<int64_t>(members.identity), round, sender});
}

} // namespace

bool hasTimeline() {
  static const bool isProfiled = host().isProfiled();
  return isProfiled;
}

void Traffic::start(bool awaited) {
  isActive_ = true;
  if (exchange) exchange->start(awaited);
  if (!members) return;
  if (destination.peer != noProcess)
    host().post(keyOfNextMessage(Sent, members->worldRank, members->worldRankOf(destination.peer),
                                 destination.tag));
  if (!collective) return;
  round_ = countNext(Collectives, members->identity);
  host().post(keyOfRound(*members, round_));
  host().post(keyOfRound(*members, round_, members->worldRank));
}

void Traffic::finish(const Status* status) {
  if (!std::exchange(isActive_, false)) return;
  if (members) awaitSenders(status);
  if (!exchange) return;
  if (!inbox || status == nullptr) return exchange->finish(nullptr);
  std::vector<Stripe> arrived;
  if (const uint64_t size = inbox->layout->size(); size > 0 && status->cancelled == 0)
    inbox->layout->addStripes(arrived, inbox->address,
                              std::min<int64_t>(inbox->count, ceilDiv(status->bytes, size)));
  exchange->finish(&arrived);
}

void Traffic::detach() {
  finish(nullptr);
  if (exchange) exchange->detach();
}

void Traffic::awaitSenders(const Status* status) const {
  if (receives && status != nullptr && status->cancelled == 0 && status->source >= 0)
    host().await(keyOfNextMessage(Received, members->worldRankOf(status->source),
                                  members->worldRank, status->tag));
  if (!collective) return;
  if (collective->all) host().await(keyOfRound(*members, round_));
  for (const int peer : collective->peers)
    if (peer >= 0) host().await(keyOfRound(*members, round_, members->worldRankOf(peer)));
}

} // namespace heddle::mpi
