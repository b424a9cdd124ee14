// The groups that a launch makes: the block, the cluster and the grid.
#pragma once

#include "thread_group.h"

namespace cooperative_groups {
namespace __detail {

HEDDLE_INTRINSIC dim3 inThreads(dim3 blocks) {
  return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
}

HEDDLE_INTRINSIC dim3 threadAt(dim3 block) {
  const dim3 first = inThreads(block);
  return {first.x + threadIdx.x, first.y + threadIdx.y, first.z + threadIdx.z};
}

} // namespace __detail

class thread_block : public thread_group {
public:
  struct arrival_token {};

  HEDDLE_INTRINSIC explicit thread_block(__detail::TileMemory* memory)
      : thread_group({__detail::Kind::Block, 0, 0, 1, memory}) {}

  // Unlike __syncthreads, this barrier lets a warp's threads arrive by different paths.
  static HEDDLE_INTRINSIC void sync() { __barrier_sync(0); }
  static HEDDLE_INTRINSIC arrival_token barrier_arrive() { return {}; }
  static HEDDLE_INTRINSIC void barrier_wait(arrival_token&&) { sync(); }

  static HEDDLE_INTRINSIC unsigned thread_rank() { return __detail::rankInBlock(); }
  static HEDDLE_INTRINSIC unsigned num_threads() { return __detail::volume(blockDim); }
  static HEDDLE_INTRINSIC unsigned size() { return num_threads(); }
  static HEDDLE_INTRINSIC dim3 group_index() { return blockIdx; }
  static HEDDLE_INTRINSIC dim3 thread_index() { return threadIdx; }
  static HEDDLE_INTRINSIC dim3 dim_threads() { return blockDim; }
  static HEDDLE_INTRINSIC dim3 group_dim() { return blockDim; }
};

/// What tiles of more than 32 threads need below compute capability 8.0.
template <unsigned maxBlockSize = 1024> struct block_tile_memory {
#if __CUDA_ARCH__ < 800
  __detail::TileMemory __memory;
#endif
};

HEDDLE_INTRINSIC thread_block this_thread_block() {
  return thread_block(__detail::systemTileMemory());
}

template <unsigned maxBlockSize>
HEDDLE_INTRINSIC thread_block this_thread_block(block_tile_memory<maxBlockSize>& scratch) {
#if __CUDA_ARCH__ < 800
  if (thread_block::thread_rank() == 0)
    for (unsigned& word : scratch.__memory.waiting) word = 0;
  thread_block::sync();
  return thread_block(&scratch.__memory);
#else
  static_cast<void>(scratch);
  return this_thread_block();
#endif
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define _CG_HAS_CLUSTER_GROUP

class cluster_group : public thread_group {
public:
  struct arrival_token {};

  HEDDLE_INTRINSIC cluster_group() : thread_group({__detail::Kind::Cluster, 0, 0, 1, nullptr}) {}

  static HEDDLE_INTRINSIC arrival_token barrier_arrive() {
    return __cluster_barrier_arrive(), arrival_token();
  }
  static HEDDLE_INTRINSIC void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }
  static HEDDLE_INTRINSIC void sync() { barrier_wait(barrier_arrive()); }

  static HEDDLE_INTRINSIC unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static HEDDLE_INTRINSIC unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static HEDDLE_INTRINSIC dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static HEDDLE_INTRINSIC dim3 dim_blocks() { return __clusterDim(); }

  static HEDDLE_INTRINSIC unsigned thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static HEDDLE_INTRINSIC unsigned num_threads() { return num_blocks() * thread_block::size(); }
  static HEDDLE_INTRINSIC unsigned size() { return num_threads(); }
  static HEDDLE_INTRINSIC dim3 thread_index() { return __detail::threadAt(block_index()); }
  static HEDDLE_INTRINSIC dim3 dim_threads() { return __detail::inThreads(dim_blocks()); }

  static HEDDLE_INTRINSIC unsigned query_shared_rank(const void* address) {
    return __cluster_query_shared_rank(address);
  }
  template <class Value> static HEDDLE_INTRINSIC Value* map_shared_rank(Value* address, int rank) {
    return static_cast<Value*>(__cluster_map_shared_rank((const void*)address, rank));
  }
};

HEDDLE_INTRINSIC cluster_group this_cluster() { return {}; }
#endif

class grid_group : public thread_group {
public:
  using arrival_token = unsigned;

  HEDDLE_INTRINSIC grid_group() : thread_group({__detail::Kind::Grid, 0, 0, 1, nullptr}) {}

  /// Only the grid of a cooperative launch can wait for itself.
  static HEDDLE_INTRINSIC bool is_valid() { return __detail::gridWorkspace() != nullptr; }
  static HEDDLE_INTRINSIC arrival_token barrier_arrive() { return __detail::arriveInGrid(); }
  static HEDDLE_INTRINSIC void barrier_wait(arrival_token&& token) { __detail::waitInGrid(token); }
  static HEDDLE_INTRINSIC void sync() { barrier_wait(barrier_arrive()); }

  static HEDDLE_INTRINSIC unsigned long long block_rank() {
    return __detail::rankIn<unsigned long long>(gridDim, blockIdx);
  }
  static HEDDLE_INTRINSIC unsigned long long num_blocks() { return __detail::blocksInGrid(); }
  static HEDDLE_INTRINSIC dim3 block_index() { return blockIdx; }
  static HEDDLE_INTRINSIC dim3 dim_blocks() { return gridDim; }
  static HEDDLE_INTRINSIC dim3 group_dim() { return gridDim; }

  static HEDDLE_INTRINSIC unsigned long long thread_rank() { return __detail::rankInGrid(); }
  static HEDDLE_INTRINSIC unsigned long long num_threads() {
    return num_blocks() * thread_block::size();
  }
  static HEDDLE_INTRINSIC unsigned long long size() { return num_threads(); }
  static HEDDLE_INTRINSIC dim3 thread_index() { return __detail::threadAt(blockIdx); }
  static HEDDLE_INTRINSIC dim3 dim_threads() { return __detail::inThreads(gridDim); }

#ifdef _CG_HAS_CLUSTER_GROUP
  static HEDDLE_INTRINSIC dim3 cluster_index() { return __clusterIdx(); }
  static HEDDLE_INTRINSIC dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static HEDDLE_INTRINSIC unsigned long long cluster_rank() {
    return __detail::rankIn<unsigned long long>(dim_clusters(), cluster_index());
  }
  static HEDDLE_INTRINSIC unsigned long long num_clusters() {
    return num_blocks() / cluster_group::num_blocks();
  }
#endif
};

HEDDLE_INTRINSIC grid_group this_grid() { return {}; }

} // namespace cooperative_groups
