// A process's place in a job that Open MPI's `mpirun` has started.
#pragma once

#include <cstdint>
#include <optional>

namespace heddle {

struct Rank {
  uint64_t job = 0; ///< The same on every host, and not to be guessed.
  uint32_t number = 0, count = 1;
  uint32_t numberOnHost = 0, countOnHost = 1;
};

/// Empty outside a job. What a rank starts is of that rank too.
std::optional<Rank> thisRank();

/// The usable cores, or for a rank its share of the host's. At least one.
unsigned shareOfCores();

/// Unless told otherwise, mpirun takes a rank for one thread and may bind it to one core. This
/// frees the calling thread, and so those that it starts. A binding that the user chose stays.
void leaveDefaultBinding();

} // namespace heddle
