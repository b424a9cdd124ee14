// What `heddle check --gpu` and `heddle profile --gpu` hear of the program's calls.
//
// The hooks turn the driver's many calls into these few. Nothing is heard of a stream while it is
// being captured; a graph's launch is heard as the work of its nodes.
#pragma once

#include "gpu/launch.h"

#include <functional>
#include <string_view>

namespace heddle::gpu {

/// Makes the program's own call.
using Issue = std::function<CUresult()>;

/// A copy or a fill, as rows of bytes.
struct Transfer {
  enum class Place : uint8_t { Pageable, Pinned, Device, Managed, Array };
  struct Side {
    Place place = Place::Device; ///< As the driver knows it, or else as the call says.
    uint64_t start = 0;          ///< Zero in an array.
    uint64_t pitch = 0, slicePitch = 0;
    CUdevice device = 0; ///< If it is not on the host.

    bool isOnHost() const { return place == Place::Pageable || place == Place::Pinned; }
  };

  Side to;
  std::optional<Side> from; ///< Empty for a fill.
  uint64_t width = 0, height = 1, depth = 1;
  bool isAsync = false; ///< By the call's name. Pageable memory can still make it wait.
  bool isNode = false;  ///< Of a graph. It never waits, and uses even pageable memory in its turn.

  uint64_t bytes() const { return width * height * depth; }
};

/// Other work in a stream.
struct Foreign {
  enum class Kind : uint8_t {
    HostFunction,
    WaitForWord,
    WriteWord, ///< Of `bytes` at `address`.
    Prefetch,  ///< The same.
    Unseen,    ///< It may run any kernel on any memory. `what` says what it is, and why.
  };

  Kind kind = Kind::Unseen;
  uint64_t address = 0, bytes = 0;
  std::string_view what;
};

/// What the host has waited for, or has been told is complete.
struct Wait {
  Context context; ///< All of it, unless one of the others is set.
  std::optional<Queue> queue;
  CUevent event = nullptr;
};

/// A call that makes memory that kernels can use.
struct Allocating {
  enum class Kind : uint8_t {
    Device,
    Managed,
    Pinned,
    Registered, ///< The program gives the address of this and the next.
    Mapped,     ///< Virtual memory, or what comes from a graph, another process or another API.
  };

  Kind kind = Kind::Device;
  uint64_t bytes = 0;
  Context context;
  std::optional<Queue> queue; ///< If it is in stream order.
  bool mayGrow = false;       ///< Whether `issue` takes notice of the size that it is given.
  /// Makes the program's call, and gives the address.
  std::function<CUresult(uint64_t bytes, uint64_t& address)> issue;
};

struct Freeing {
  enum class Call : uint8_t { Free, FreeAsync, FreeHost, Unregister, Unmap };

  Call call = Call::Free;
  uint64_t address = 0;
  uint64_t bytes = 0;         ///< Of an Unmap, which may end several mappings.
  std::optional<Queue> queue; ///< Of a FreeAsync.
};

/// Safe to use from several threads. A function that is given an `Issue` returns what the program
/// is to get. No lock may be held while it runs, as it can wait for another thread's work.
class Tool {
public:
  /// Null under `heddle run`, until CUDA has started, in a child that was forked since then, and
  /// after the last `ending` of a process that exits.
  static Tool* active();
  /// Makes `active` null from now on.
  static void retire();

  Tool() = default;
  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;
  virtual ~Tool() = default;

  // The queue's context is current in these three.
  virtual CUresult launch(const Launch& launch, const Issue& issue) = 0;
  virtual CUresult transfer(const Queue& queue, const Transfer& transfer, const Issue& issue) = 0;
  virtual CUresult foreign(const Queue& queue, const Foreign& work, const Issue& issue) = 0;

  virtual CUresult allocate(const Allocating& request) = 0;
  virtual CUresult free(const Freeing& request, const Issue& issue) = 0;
  /// From now on, other processes may use the allocation that holds the address.
  virtual void exported(uint64_t /*address*/) {}

  // Each of these follows a call that succeeded.
  virtual void created(const Queue& queue) = 0;
  virtual void destroyed(const Queue& queue) = 0;
  virtual void recorded(const Queue& queue, CUevent event) = 0;
  virtual void awaited(const Queue& queue, CUevent event) = 0;
  /// Also when it is recorded in a way that cannot be followed.
  virtual void destroyed(CUevent event) = 0;
  /// Also after a query that finds the work complete. A copy that blocks is not followed by one.
  virtual void waited(const Wait& wait) = 0;

  /// After any hooked call that fails, but for a query that is not ready.
  virtual void failed(CUresult result) = 0;
  /// Before the call that ends a context, or as the process exits; then it still works, unless a
  /// kernel has faulted. Its work has had `Timeline::finalPatience` to end.
  virtual void ending(const Context& context, bool atExit) = 0;
};

} // namespace heddle::gpu
