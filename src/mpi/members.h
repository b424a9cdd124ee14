// Who is in a communicator.
#pragma once

#include "mpi/handle_cache.h"
#include "mpi/open_mpi.h"

#include <vector>

namespace heddle::mpi {

struct Members {
  /// There are none if the handle is null, which the call will refuse.
  explicit Members(Comm comm);

  int me = 0, size = 0; ///< Within the caller's own group.
  bool isInter = false;
  /// The world's ranks of the caller, and of those that it can name: the other group, if any.
  int worldRank = 0;
  std::vector<int> peers;
  uint64_t identity = 0; ///< The same in all of them.
  /// In a topology, the peers that it hears from and sends to. Some may be `noProcess`.
  std::vector<int> sources, destinations;

  int worldRankOf(int peer) const {
    return static_cast<size_t>(peer) < peers.size() ? peers[peer] : undefined;
  }
};

using Communicators = HandleCache<Comm, Members>;

/// A hash, which is the same on every host.
uint64_t keyOf(std::initializer_list<int64_t> parts);

} // namespace heddle::mpi
