// Each mistake is made inside one of the headers' functions.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

__global__ void atomic(int* cells) {
  atomicAdd_block(cells + 32, 1); // BUG out-of-bounds
}

__global__ void hinted(int* cells) {
  cells[0] = __ldcg(cells + 33); // BUG out-of-bounds
}

__global__ void copy(int* cells) {
  __shared__ int shared[32];
  __pipeline_memcpy_async(shared + threadIdx.x, cells + threadIdx.x, 4); // BUG race-shared
  cooperative_groups::this_thread_block().sync();
  cells[threadIdx.x] = shared[31 - threadIdx.x];
}

__global__ void twice(int** kept) {
  *kept = new int(1);
  int* volatile copy = *kept;
  delete copy;
  delete copy; // BUG invalid-free
}

int main() {
  int* cells;
  cudaMalloc(&cells, 32 * sizeof(int));
  cudaMemset(cells, 0, 32 * sizeof(int));
  atomic<<<1, 1>>>(cells);
  hinted<<<1, 1>>>(cells);
  copy<<<1, 32>>>(cells);
  twice<<<1, 1>>>(reinterpret_cast<int**>(cells));
  cudaFree(cells);
}
