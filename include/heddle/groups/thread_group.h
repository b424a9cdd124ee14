// The group that any other converts to, and how each kind of group waits.
#pragma once

#include "../../cuda_runtime.h"

namespace cooperative_groups {
namespace __detail {

using __heddle::If;

constexpr unsigned allLanes = 0xffffffff;

HEDDLE_INTRINSIC unsigned volume(dim3 extent) { return extent.x * extent.y * extent.z; }

template <class Rank> HEDDLE_INTRINSIC Rank rankIn(dim3 extent, dim3 index) {
  return (Rank(index.z) * extent.y + index.y) * extent.x + index.x;
}

HEDDLE_INTRINSIC unsigned rankInBlock() { return rankIn<unsigned>(blockDim, threadIdx); }
HEDDLE_INTRINSIC unsigned long long blocksInGrid() {
  return static_cast<unsigned long long>(gridDim.x) * gridDim.y * gridDim.z;
}
HEDDLE_INTRINSIC unsigned long long rankInGrid() {
  return rankIn<unsigned long long>(gridDim, blockIdx) * volume(blockDim) + rankInBlock();
}
HEDDLE_INTRINSIC unsigned rankAmong(unsigned lanes) {
  return __popc(lanes & __nvvm_read_ptx_sreg_lanemask_lt());
}

/// The shared memory of the tiles that span warps. It is zero while none of them waits.
struct TileMemory {
  /// For each size of tile, a bit for each warp that waits.
  unsigned waiting[8];
  unsigned long long mailbox[32];
};

/// From compute capability 8.0, the system keeps shared memory for this.
HEDDLE_INTRINSIC TileMemory* systemTileMemory() {
#if __CUDA_ARCH__ >= 800
  unsigned offset;
  asm("mov.u32 %0, %%reserved_smem_offset_1;" : "=r"(offset));
  TileMemory* memory;
  asm("cvta.shared.u64 %0, %1;" : "=l"(memory) : "l"(size_t(offset)));
  return memory;
#else
  return nullptr;
#endif
}

/// The last warp to arrive lets all go.
HEDDLE_INTRINSIC void syncWarps(TileMemory* memory, unsigned warps) {
  const unsigned warp = rankInBlock() / 32, own = 1U << warp;
  const unsigned all = allLanes >> (32 - warps) << (warp & -warps);
  unsigned* const word = &memory->waiting[__ffs(warps) - 2];
  __syncwarp();
  if (rankInBlock() % 32 == 0) {
    unsigned waiting;
    asm volatile("atom.acq_rel.cta.or.b32 %0, [%1], %2;"
                 : "=r"(waiting)
                 : "l"(word), "r"(own)
                 : "memory");
    if (((waiting | own) & all) == all)
      asm volatile("red.release.cta.and.b32 [%0], %1;" ::"l"(word), "r"(~all) : "memory");
    else
      do asm volatile("ld.acquire.cta.u32 %0, [%1];" : "=r"(waiting) : "l"(word) : "memory");
      while (waiting & own);
  }
  __syncwarp();
}

/// The driver gives a cooperative launch a workspace, whose second word is for the grid's barrier.
HEDDLE_INTRINSIC unsigned* gridWorkspace() {
  unsigned* workspace;
  asm("{ .reg .b32 low, high; mov.u32 high, %%envreg1; mov.u32 low, %%envreg2;"
      "mov.b64 %0, {low, high}; }"
      : "=l"(workspace));
  return workspace;
}

/// The word counts the blocks that have arrived, below a bit that the last of them flips.
constexpr unsigned gridPhase = 0x80000000;

HEDDLE_INTRINSIC unsigned arriveInGrid() {
  if (!gridWorkspace()) __trap();
  unsigned before = 0;
  __barrier_sync(0);
  if (rankInBlock() == 0) {
    unsigned* const word = gridWorkspace() + 1;
    const unsigned blocks = blocksInGrid();
    asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], 1;" : "=r"(before) : "l"(word) : "memory");
    if ((before & ~gridPhase) == blocks - 1)
      asm volatile("red.release.gpu.add.u32 [%0], %1;" ::"l"(word), "r"(gridPhase - blocks)
                   : "memory");
  }
  return before;
}

HEDDLE_INTRINSIC void waitInGrid(unsigned before) {
  if (rankInBlock() == 0) {
    unsigned now;
    do asm volatile("ld.acquire.gpu.u32 %0, [%1+4];" : "=r"(now) : "l"(gridWorkspace()) : "memory");
    while (((now ^ before) & gridPhase) == 0);
  }
  __barrier_sync(0);
}

enum class Kind : unsigned char { Lanes, Warps, Block, Cluster, Grid };

/// What a group knows beyond the built-in variables.
struct Members {
  Kind kind;
  /// The mask of Kind::Lanes, or the number of Kind::Warps.
  unsigned extent;
  unsigned metaRank, metaSize;
  TileMemory* memory;
};

} // namespace __detail

class thread_group {
public:
  HEDDLE_INTRINSIC explicit thread_group(__detail::Members members) : __members(members) {}

  HEDDLE_INTRINSIC unsigned long long num_threads() const {
    using namespace __detail;
    switch (__members.kind) {
    case Kind::Lanes: return __popc(__members.extent);
    case Kind::Warps: return __members.extent * 32;
#if __CUDA_ARCH__ >= 900
    case Kind::Cluster: return __clusterSizeInBlocks() * volume(blockDim);
#endif
    case Kind::Grid: return blocksInGrid() * volume(blockDim);
    default: return volume(blockDim);
    }
  }

  HEDDLE_INTRINSIC unsigned long long size() const { return num_threads(); }

  HEDDLE_INTRINSIC unsigned long long thread_rank() const {
    using namespace __detail;
    switch (__members.kind) {
    case Kind::Lanes: return rankAmong(__members.extent);
    case Kind::Warps: return rankInBlock() & (__members.extent * 32 - 1);
#if __CUDA_ARCH__ >= 900
    case Kind::Cluster: return __clusterRelativeBlockRank() * volume(blockDim) + rankInBlock();
#endif
    case Kind::Grid: return rankInGrid();
    default: return rankInBlock();
    }
  }

  HEDDLE_INTRINSIC void sync() const {
    using namespace __detail;
    switch (__members.kind) {
    case Kind::Lanes: return __syncwarp(__members.extent);
    case Kind::Warps: return syncWarps(__members.memory, __members.extent);
#if __CUDA_ARCH__ >= 900
    case Kind::Cluster: return __cluster_barrier_arrive(), __cluster_barrier_wait();
#endif
    case Kind::Grid: return waitInGrid(arriveInGrid());
    default: return __barrier_sync(0);
    }
  }

  __detail::Members __members;
};

template <class Group> HEDDLE_INTRINSIC void sync(const Group& group) { group.sync(); }

template <class Group>
HEDDLE_INTRINSIC auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}

template <class Group>
HEDDLE_INTRINSIC auto group_size(const Group& group) -> decltype(group.num_threads()) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
HEDDLE_INTRINSIC void invoke_one(const Group& group, Function&& function,
                                 Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
HEDDLE_INTRINSIC auto invoke_one_broadcast(const Group& group, Function&& function,
                                           Arguments&&... arguments)
    -> __remove_cvref(decltype(function(static_cast<Arguments&&>(arguments)...))) {
  using Words =
      __heddle::Words<__remove_cvref(decltype(function(static_cast<Arguments&&>(arguments)...)))>;
  Words result{};
  if (group.thread_rank() == 0)
    result = Words::of(function(static_cast<Arguments&&>(arguments)...));
  return group.shfl(result, 0).value();
}

} // namespace cooperative_groups
