// The probes that checking puts in a kernel, and what their operands mean.
#pragma once

#include "check/footprint.h"
#include "ir/function.h"
#include "ir/matrix.h"
#include "machine/observer.h"

namespace heddle::check {

/// The comments list the operands. A *root* says where a pointer came from (provenance.h), and a
/// *taint* whether a value is undefined (check/undefined.h).
enum class ProbeKind : uint8_t {
  /// address, root; to write, then each element's value, each one's taint, and each one's undefined
  /// bits. To read, it gives each element's taint.
  Access,
  Acquire,  ///< address, root: follows an atomic.
  Fragment, ///< address, root, stride, taint: a warp moves a matrix. It gives one taint.
  Call,     ///< The roots of a destination and a source, for the Call that follows.
  Written,  ///< It gives how many bytes are defined at the start of the shared `object`.
  Use,      ///< taint
  Fence,
  Commit,
  Wait,        ///< groups to leave
  ArriveAfter, ///< mbarrier
  Arrive,      ///< barrier, threads: only in kernels whose barriers count threads.
  Depart,      ///< barrier, threads
  Rejoin,      ///< Where threads that skip a barrier come back to the path of those that do not.
  ClusterArrive,
  ClusterWait,
  Members,  ///< mask, of the collective that follows
  WarpSync, ///< mask: follows __syncwarp.
  Meet,     ///< Follows any other collective.
};

/// What an undefined value is about to decide.
enum class Decision : uint8_t { Branch, Address, Operand };

/// Whether a thread holds a spin lock, and the widest scope in which it has acquired since.
enum class Locking : uint8_t { None, Unfenced, ForBlock, ForCluster, ForDevice };

struct Probe {
  ProbeKind kind = ProbeKind::Access;
  SiteId site = 0;
  uint32_t origin = 0;
  ir::Ordering ordering;

  // Of an Access. A Fragment and a Call have the first three.
  bool reads = false, writes = false;
  ir::Space space = ir::Space::Generic;
  uint8_t elementBytes = 1, elements = 1;
  bool follows = false;    ///< It comes after its load, not before.
  bool computed = false;   ///< What it writes has been through arithmetic.
  bool mergesBits = false; ///< It writes a bit field back among its neighbours.
  bool inRecord = false;   ///< It seems to write a part of a structure.
  bool scatters = false;   ///< Where it writes depends on what the kernel has read.
  bool isWidened = false;  ///< It takes the word around a narrower value, to swap that atomically.
  bool isSignal = false;   ///< What it reads only steers the thread, as a flag does.
  bool observes = false;   ///< It is strong, and what it reads is compared with something.
  bool seedsSwap = false;  ///< It reads the first guess of a compare-and-swap loop.
  bool isQuiet = false;    ///< It reads a shared variable that no thread can be writing.
  bool isRuntime = false;  ///< A compiler's runtime makes it. It may order others, but never races.
  Locking locking = Locking::None;
  ir::Value update = ir::noValue; ///< Names the update in place that it is part of (replicas.h).

  Decision decision = Decision::Branch; ///< Of a Use.
  uint32_t object = 0;                  ///< Of a Written.
  ir::FragmentForm form;                ///< Of a Fragment.
  bool waits = true;                    ///< Of an Arrive.
  uint32_t barrier = 0;                 ///< Of a Rejoin: the barrier's Depart.
  bool cooperates = false;              ///< Of a Rejoin: barriers or shared memory lie beyond.

  unsigned bytes() const { return unsigned{elementBytes} * elements; }
  bool isStrong() const { return ordering.semantics != ir::Semantics::Weak; }
  bool isAsync() const { return ordering.completion != ir::Completion::Nothing; }
  bool isPlain() const { return !isStrong() && !isAsync(); }
  Use use() const {
    const bool reachesAll = isStrong() && ordering.scope == ir::Scope::Device;
    if (writes) return reachesAll ? Use::StrongWrite : Use::Write;
    return reachesAll ? Use::StrongRead : Use::Read;
  }
  bool isVolatile() const { return ordering.semantics == ir::Semantics::Volatile; }
};

/// A pointer that is fixed for a launch: a parameter at an offset, or a variable.
struct FixedRoot {
  bool isSymbol = false;
  uint32_t index = 0;
  auto operator<=>(const FixedRoot&) const = default;
};

/// Two words that follow the kernel's parameters: the start of the allocation that a root points
/// into, and how many addresses there an access of some size may start at.
struct BoundsRequest {
  FixedRoot root;
  uint32_t bytes = 0;
  auto operator<=>(const BoundsRequest&) const = default;
};

/// Which checks a kernel is under.
struct Coverage {
  bool bounds = false, races = false, barriers = false;
  bool unwritten = false;  ///< Reads of memory that was never written.
  bool taints = false;     ///< Whether undefined values are followed through it.
  bool noteWrites = false; ///< Even a kernel that is not checked defines what it writes.
  bool replicas = false;   ///< Its compiler has several threads do the work of one element.
};

/// In OpenMP each warp is one thread of the program's.
enum class Dialect : uint8_t { Cuda, OpenAcc, OpenMp };

struct KernelProbes final : machine::Instrumentation {
  std::string kernel; ///< Demangled.
  Coverage covers;
  Dialect dialect = Dialect::Cuda;
  std::vector<bool> runtimeOrigins; ///< Empty in CUDA.
  std::vector<Probe> probes;
  std::vector<ir::Object> objects;

  uint32_t boundsOffset = 0;
  std::vector<BoundsRequest> bounds;
  /// Unless it `writesAnywhere`, it writes global memory through these alone.
  std::vector<FixedRoot> written;
  bool writesAnywhere = false;

  bool acquires = false;       ///< It has a fence or an acquiring access.
  bool signals = false;        ///< It has a strong access that `isSignal`.
  bool polls = false;          ///< It compares what a strong load reads in global memory.
  bool countsBarriers = false; ///< Some barrier names how many threads it waits for.
  /// The narrowest scope that any of its instructions names, or else the device's.
  ir::Scope narrowest = ir::Scope::Device;
};

/// The root of a shared or local object. No sum or difference of others gives one by chance.
constexpr uint64_t objectRoot(uint64_t object) {
  return (uint64_t{1} << 60) + (object * object << 20) + object;
}

constexpr uint64_t mostObjects = 1 << 16;

constexpr std::optional<uint32_t> objectOf(uint64_t root) {
  const uint64_t object = root % mostObjects;
  return root == objectRoot(object) ? std::optional<uint32_t>(object) : std::nullopt;
}

} // namespace heddle::check
