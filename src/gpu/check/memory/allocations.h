// The program's memory on the real GPU, and the shadows that go with it.
#pragma once

#include "gpu/check/memory/catalogue.h"
#include "gpu/check/memory/results.h"
#include "gpu/modules/twin.h"
#include "gpu/tool.h"

namespace heddle::gpu {

/// The checker's lock guards it. Functions that are given the lock let go of it around an `Issue`.
class Allocations {
public:
  using Pointer = std::shared_ptr<Allocation>;

  explicit Allocations(check::Checker& checker);

  CUresult allocate(const Allocating& request, Lock& lock);
  CUresult free(const Freeing& request, const Issue& issue, Lock& lock);
  /// Judges its bounds, and keeps the codes in step.
  CUresult transfer(const Queue& queue, const Transfer& transfer, const Issue& issue, Lock& lock);
  /// For a write that is not a transfer, just before it is queued.
  void noteWritten(const Queue& queue, uint64_t address, uint64_t bytes);
  /// Lists a variable in global memory, unless it is listed.
  Pointer variable(const Context& context, ptx::VariableSymbol symbol, uint64_t address);

  /// The one that holds a byte, which may be freed. Memory that was not seen being allocated is
  /// listed now, if the driver knows it. Null if there is none.
  Pointer at(uint64_t address) { return catalogue_.at(address); }
  /// Those that are listed, by address. Freed ones stay while they are in quarantine.
  const std::map<uint64_t, Pointer>& all() const { return catalogue_.all(); }
  /// Changes whenever `all` does, or whether one is freed, or where a shadow is.
  uint64_t version() const { return catalogue_.version(); }
  void noteShadowMoved() { catalogue_.noteChange(); }

  /// Work that is not probed is about to run: all memory now counts as written.
  void noteUnseenWork();
  /// Another process, a device or an instruction with no probe may write it from now on.
  void noteUnseenWriter(uint64_t address);
  /// Another GPU may write any memory from now on.
  void notePeerAccess();

  /// In the current context; its contents are arbitrary. Null, with a notice that names `purpose`,
  /// if there is no room.
  std::shared_ptr<Shadow> makeShadow(uint64_t bytes, std::string_view purpose);
  /// The context's 256 taints, of 32 bits, that the codes stand for. Kernels fill them in. A taint
  /// is a site (check/sites.h).
  uint64_t paletteOf(const Context& context);
  /// Called for a taint that a copy takes to the host, once the kernels before it have ended.
  Results::OnTaint onTaintCopied;

  /// Judges the copies that have ended. It never waits.
  void collect();
  void ending(const Context& context, bool atExit);

  const WorkspacePointer& workspaceOf(const Context& context);
  /// All work that uses shadows must be tracked by it.
  Progress& progress() { return progress_; }
  check::Lifetimes& lifetimes() { return lifetimes_; }
  /// The listed one that holds a byte, if only in its red zone.
  Pointer around(uint64_t address) const { return catalogue_.around(address); }

  /// Makes a call that needs about `bytes` of device memory, and again if the checker can make
  /// room.
  CUresult withRoom(uint64_t bytes, const Issue& issue, Lock& lock);
  /// Gives the pools back what is in quarantine, so far as its streams have got.
  void settlePools(Lock& lock);

  /// What a pool would say of itself, with no red zones and no quarantine.
  struct PoolUse {
    uint64_t current = 0, highest = 0;
  };
  std::map<CUmemoryPool, PoolUse> pools;
  /// A kernel has stopped its context, so the program could not free what it had.
  bool hasFaulted = false;

private:
  std::vector<WorkspacePointer> allWorkspaces() const;

  uint64_t redZoneFor(const Allocating& request);
  void begin(const Allocating& request, uint64_t address, uint64_t redZone, Lock& lock);
  void giveCodes(const Pointer& allocation, const Allocating& request, Lock& lock);
  void dropCodes(Allocation& allocation);

  std::optional<CUresult> quarantine(const Pointer& allocation, const Freeing& request, Lock& lock);
  std::optional<CUresult> synchroniseAsFree(const Context& context, Lock& lock);
  void markFreed(Allocation& allocation, std::string_view label = "");
  std::vector<CUdeviceptr> release(std::span<const Pointer> allocations);
  bool emptyQuarantines(Lock& lock);
  bool giveUpShadows(uint64_t wantedBytes, Lock& lock);

  bool refuses(const Transfer::Side& side, uint64_t span, bool writes);
  void explainRefusal(const Transfer::Side& side, uint64_t span, bool writes);
  Pointer withCodes(const Queue& queue, const Transfer::Side& side, const Box& box);

  check::Checker& checker_;
  check::Lifetimes lifetimes_;
  Catalogue catalogue_{lifetimes_};
  Progress progress_;
  Results results_{checker_, progress_, onTaintCopied};
  std::map<Context, WorkspacePointer> workspaces_;
  std::set<Pointer> coded_;
  uint64_t mostShadowBytes_, redZoneCost_ = 0;
  bool keepsCodes_;
};

} // namespace heddle::gpu
