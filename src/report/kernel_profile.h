// What `heddle profile` has to say about one grid on one GPU, as data. Times are in microseconds.
#pragma once

#include "base/dim3.h"
#include "report/counters.h"
#include "report/finding.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace heddle::report {

/// A line of the user's source or, without line information, of the PTX.
struct CodeLine {
  std::string file; ///< Empty if nothing is known.
  uint32_t line = 0, column = 0;
  std::string ptx; ///< The instruction, if this is a line of PTX.

  bool operator==(const CodeLine&) const = default;
};

struct Advice {
  std::string rule; ///< "uncoalesced".
  CodeLine at;
  std::string message; ///< What is slow, in one clause, with its figures.
  std::string fix;
  double gainUs = 0; ///< What the model expects the fix to save.
};

/// One warp's addresses at an access: of a line's accesses, the kind that wastes most.
struct WarpPicture {
  bool writes = false;
  uint32_t bytes = 0; ///< For each lane.
  uint32_t lanes = 0; ///< A bit for each active one.
  /// From the lowest multiple of 128 among the addresses, so that they keep their alignment.
  std::array<uint64_t, 32> offsets{};
  uint32_t cost = 0, leastCost = 0; ///< In sectors or wavefronts.
};

struct LineProfile {
  CodeLine at;
  Counters counters;
  double us = 0; ///< Its share of the kernel's time, the launch cost apart.
  std::optional<WarpPicture> global, shared;
};

enum class RegisterSource : uint8_t { Cubin, Ptxas, Estimate };

struct RegisterUse {
  uint32_t registers = 0;                           ///< For each thread, as are the bytes.
  uint32_t spillStoreBytes = 0, spillLoadBytes = 0; ///< In the code, not as executed.
  /// The stack frame, if the assembler's is known. It keeps some of the PTX's arrays in registers.
  std::optional<uint32_t> frameBytes;
  RegisterSource source = RegisterSource::Estimate;
};

struct OccupancyProfile {
  uint32_t blocks = 0, warps = 0;       ///< On a multiprocessor.
  double theoretical = 0, achieved = 0; ///< In percent. The second is modelled.
  std::string limiter;                  ///< "warps", "blocks", "registers" or "shared memory".
  uint32_t blocksByWarps = 0, blocksByRegisters = 0, blocksByShared = 0;
  double waves = 0; ///< The grid, over the blocks that the GPU holds at once.
};

/// How busy a part of the GPU is, over the kernel's whole time.
struct Utilisation {
  std::string name; ///< "DRAM", "instruction issue".
  double percent = 0;
};

struct KernelProfile {
  std::string symbol; ///< Mangled.
  Dim3 grid, block;
  uint32_t sharedBytes = 0; ///< Static and dynamic.
  /// Why this GPU could not run the launch. If it is set, all that follows is empty.
  std::string cannotRun;

  RegisterUse registers;
  OccupancyProfile occupancy;
  Counters counters;
  std::vector<LineProfile> lines; ///< In order of file and line.

  double us = 0;       ///< What two events around it would measure, with nothing in L2 before.
  double launchUs = 0; ///< The part of that which an empty kernel takes too.
  /// The name of a utilisation, or "latency" or "launch".
  std::string bottleneck;
  std::vector<Utilisation> utilisations; ///< The busiest first.
  std::vector<Advice> advice;            ///< The greatest gain first.
  std::vector<std::string> notes;        ///< What makes this profile less sure than most.

  /// Why a launch on a real GPU has no counters. If it is set, there is no prediction either: only
  /// the registers, the occupancy that they allow, and notes.
  std::string uncounted;
  /// Of cuBLAS or the like. It has no shape, registers, occupancy or lines, and its counters are
  /// only what its time was estimated from.
  bool isLibraryCall = false;
};

} // namespace heddle::report
