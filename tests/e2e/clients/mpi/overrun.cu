// Every rank but the first writes past its allocation. No message uses device memory.
#include <mpi.h>

__global__ void store(int* to, int index) {
  to[index] = 1; // @overrun
}

int main() {
  MPI_Init(nullptr, nullptr);
  int rank, *memory;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  cudaMalloc(&memory, sizeof(int));
  store<<<1, 1>>>(memory, rank);
  cudaDeviceSynchronize();
  cudaFree(memory);
  return MPI_Finalize();
}
