// Cooperative groups, and the copies and barriers beneath them.
#include "expect.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

__device__ int valueOf(unsigned thread) { return mix(thread) % 1000 - 500; }

/// `threadOf` gives the block's rank for a rank in the group.
template <class Group, class ThreadOf>
__device__ void collectives(const Group& group, unsigned size, ThreadOf threadOf) {
  const unsigned rank = group.thread_rank();
  EXPECT(group.size(), size);
  EXPECT(threadOf(rank), cg::this_thread_block().thread_rank());
  const int own = valueOf(threadOf(rank));
  int total = 0, before = 0, most = -1000, mostSoFar = -1000;
  for (unsigned i = 0; i < size; ++i) {
    total += valueOf(threadOf(i));
    most = max(most, valueOf(threadOf(i)));
    if (i < rank) before = total;
    if (i <= rank) mostSoFar = most;
  }
  EXPECT(cg::reduce(group, own, cg::plus<int>()), total);
  EXPECT(cg::reduce(group, double(own), cg::greater<double>()), most);
  EXPECT(cg::exclusive_scan(group, own), before);
  EXPECT(cg::inclusive_scan(group, own, [](int a, int b) { return max(a, b); }), mostSoFar);
  EXPECT(group.shfl(own, size - 1), valueOf(threadOf(size - 1)));
  EXPECT(bool(group.any(rank == size - 1)) + 2 * bool(group.all(rank != 0)), 1);
  EXPECT(cg::invoke_one_broadcast(group, [](int x) { return x; }, total), total);
}

template <class Group> __device__ void inWarp(const Group& group) {
  const unsigned rank = group.thread_rank(), size = group.size();
  EXPECT(group.shfl_up(make_int3(0, 0, rank), 2).z, rank < 2 ? rank : rank - 2);
  EXPECT(group.shfl_down(char(rank), 3), rank + 3 < size ? rank + 3 : rank);
  const unsigned all = ~0U >> (32 - size);
  EXPECT(group.ballot(rank % 2), 0xaaaaaaaa & all);
  EXPECT(group.match_any(rank % 2), 0x55555555U << rank % 2 & all);

  const cg::thread_group erased = group;
  erased.sync();
  EXPECT(erased.size() * 1024 + erased.thread_rank(), size * 1024 + rank);
}

template <unsigned size, class Parent> __device__ void tile(const Parent& parent) {
  const cg::thread_block_tile<size> tile = cg::tiled_partition<size>(parent);
  const unsigned first = cg::this_thread_block().thread_rank() / size * size;
  EXPECT(tile.meta_group_rank(), parent.thread_rank() / size);
  EXPECT(tile.meta_group_size(), parent.size() / size);
  collectives(tile, size, [=](unsigned rank) { return first + rank; });
  if constexpr (size <= 32) inWarp(tile);
}

__global__ void tiles() {
  __shared__ cg::block_tile_memory<256> scratch;
  const cg::thread_block block = cg::this_thread_block(scratch);
  tile<32>(block);
  tile<128>(block);
  const auto half = cg::tiled_partition<128>(block);
  // The halves of the block go different ways.
  if (half.meta_group_rank() == 0)
    tile<64>(half);
  else
    tile<4>(half);

  __shared__ int cells[256];
  cells[block.thread_rank()] = block.thread_rank();
  half.sync();
  EXPECT(cells[block.thread_rank() ^ 127], block.thread_rank() ^ 127);
  const cg::thread_group eighth = cg::tiled_partition(block, 8);
  EXPECT(eighth.size() * 100 + eighth.thread_rank(), 800 + block.thread_rank() % 8);
}

__global__ void partitions() {
  const unsigned lane = threadIdx.x % 32, first = threadIdx.x - lane;
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
  EXPECT(third.meta_group_size() * 10 + third.meta_group_rank(), 30 + lane % 3);
  collectives(third, lane % 3 == 2 ? 10 : 11,
              [=](unsigned rank) { return first + 3 * rank + lane % 3; });
  inWarp(third);

  const cg::coalesced_group side = cg::binary_partition(warp, lane < 5);
  EXPECT(side.size() * 100 + side.meta_group_size() * 10 + side.meta_group_rank(),
         lane < 5 ? 521 : 2720);
  const cg::coalesced_group four = cg::tiled_partition(third, 4);
  EXPECT(four.thread_rank(), third.thread_rank() % 4);
  EXPECT(four.size(), min(4U, third.size() - third.thread_rank() / 4 * 4));
  if (lane % 4 == 1) EXPECT(cg::coalesced_threads().thread_rank(), lane / 4);
}

__device__ int ring[2][192];

__global__ void grid() {
  const cg::grid_group grid = cg::this_grid();
  const unsigned rank = grid.thread_rank();
  EXPECT(grid.is_valid() + grid.num_threads() + grid.dim_threads().y, 1 + 192 + 4);
  ring[0][rank] = rank;
  for (int step = 0; step < 5; ++step) {
    if (step % 2)
      grid.barrier_wait(grid.barrier_arrive());
    else
      cg::sync(grid);
    ring[!(step % 2)][rank] = ring[step % 2][(rank + 50) % 192];
  }
  EXPECT(ring[1][rank], (rank + 250) % 192);
}

__device__ __align__(16) unsigned char source[256];

__global__ void copies() {
  const cg::thread_block block = cg::this_thread_block();
  __shared__ __align__(16) unsigned char shared[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) source[i] = i;
  for (const int offset : {0, 4, 1}) {
    for (int i = threadIdx.x; i < 256; i += blockDim.x) shared[i] = 255;
    block.sync();
    cg::memcpy_async(block, shared, source + offset, 203);
    cg::wait(block);
    for (int i = threadIdx.x; i < 256; i += blockDim.x)
      EXPECT(shared[i], i < 203 ? i + offset : 255);
    block.sync();
  }
  __pipeline_memcpy_async(shared + 8 * threadIdx.x, source + 8, 8, 3);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXPECT(((unsigned long long*)shared)[threadIdx.x], 0x0c0b0a0908);
}

int main() {
  tiles<<<2, dim3(16, 8, 2)>>>();
  report("tiles");
  partitions<<<1, 64>>>();
  report("partitions");
  cudaLaunchCooperativeKernel((void*)grid, dim3(3, 2), dim3(16, 2), nullptr);
  report("grid");
  copies<<<1, 32>>>();
  report("copies");
}
