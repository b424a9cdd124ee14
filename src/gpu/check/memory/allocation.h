// One piece of the program's memory on the real GPU.
#pragma once

#include "check/regions.h"
#include "gpu/check/memory/shadows.h"

namespace heddle::gpu {

struct Allocation {
  enum class Origin : uint8_t {
    Program, ///< Or a library, by a call that was seen.
    Pool,    ///< The same, in stream order.
    Mapping, ///< All that are side by side count as one, since a pointer may run across them.
    Graph,
    Variable,
    Found, ///< Only the driver knew of it. Its end, like a variable's, is not seen.
  };

  check::Regions::Pointer region; ///< Its exact size, its kind, and whether it is freed.
  Context context;
  std::shared_ptr<Shadow> codes; ///< Null if all of it counts as written.
  std::shared_ptr<Shadow> cells; ///< Null until `Order` has need of them.
  /// A kernel may have written it where its data said, as a compaction does, so a gap in a copy to
  /// the host is only a warning. `KernelChecks` sets it.
  bool isScattered = false;

  Origin origin = Origin::Program;
  uint64_t redZone = 0;            ///< Bytes after it that the program does not know of.
  uint64_t redZoneCost = 0;        ///< What those take of the device's memory, once rounded up.
  unsigned long long bufferId = 0; ///< The driver's, if its end is not seen.
  CUmemoryPool pool = nullptr;
};

using AllocationPointer = std::shared_ptr<Allocation>;

} // namespace heddle::gpu
