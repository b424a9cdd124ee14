#include "mpi/call.h"

#include "base/error.h"

#include <algorithm>
#include <tuple>

namespace heddle::mpi {
namespace {

/// MPI refuses the rest, or ignores them.
bool hasBytes(const Block& block) {
  return block.count > 0 && block.type != nullptr && block.type != noType();
}

/// For MPI_BOTTOM, with which the datatypes have the addresses.
bool areWatched(const Blocks& blocks) {
  bool some = false, all = true;
  for (const Block& block : blocks) {
    if (!hasBytes(block)) continue;
    const Reach reach(block.type);
    if (reach.begin == reach.end) continue;
    for (const Aint offset : {reach.begin, reach.end - 1}) {
      const bool isWatched = host().watches(block.bytes + offset);
      some |= isWatched;
      all &= isWatched;
    }
  }
  if (some && !all)
    fail(ErrorKind::Unsupported,
         "one buffer cannot be both in CUDA's memory and in the host's; send the two apart");
  return some;
}

} // namespace

int Call::make() const {
  return std::apply(
      [this](auto... words) {
        return reinterpret_cast<int (*)(decltype(words)...)>(original_)(words...);
      },
      arguments_);
}

bool Call::use(Buffer buffer, const Blocks& blocks, std::vector<Stripe> MessageBuffer::* stripes) {
  const Word address = *buffer.word;
  if (!(address == bottom ? areWatched(blocks) : host().watches(address))) return false;
  MessageBuffer& described = std::ranges::find(buffers_, buffer.word, &Described::word)->buffer;
  for (const Block& block : blocks) {
    if (!hasBytes(block)) continue;
    const auto layout = Layouts::of(block.type);
    layout->addStripes(described.*stripes,
                       address + block.elements * layout->extent() + block.bytes, block.count);
  }
  return true;
}

void Call::fills(Buffer buffer, Block block) {
  if (hasBytes(block) && use(buffer, {block}, &MessageBuffer::written))
    traffic_.inbox = {Layouts::of(block.type), *buffer.word, block.count};
}

void Call::sendsTo(Comm comm, int peer, int tag) {
  if (!hasTimeline()) return;
  traffic_.members = Communicators::of(comm);
  traffic_.destination = {peer, tag};
}

void Call::receivesIn(Comm comm) {
  if (!hasTimeline()) return;
  traffic_.members = Communicators::of(comm);
  traffic_.receives = true;
}

void Call::meets(Comm comm, Traffic::Senders senders) {
  if (!hasTimeline()) return;
  traffic_.members = Communicators::of(comm);
  traffic_.collective = std::move(senders);
}

// A buffer with no bytes to use is changed too, since MPI may take it for room to work in.
Traffic Call::prepare() {
  for (auto& [word, buffer] : buffers_) {
    if (buffer.read.empty() && buffer.written.empty() && !host().watches(*word)) continue;
    if (!traffic_.exchange) traffic_.exchange = host().open(std::string(name_));
    *word = traffic_.exchange->add(std::move(buffer));
  }
  return std::move(traffic_);
}

} // namespace heddle::mpi
