// Heat spreads through a plate that is cut into strips, one for each rank of an MPI job. At each
// step a rank swaps its edge rows with its neighbours, straight from device memory, and meanwhile
// updates the rows that do not need theirs.
//
//     mpirun -n 4 heddle run examples/mpi/halo.cu
#include "../common.h"

#include <mpi.h>
#include <utility>

constexpr int width = 256, stripRows = 64, steps = 10, blockSize = 128;
// A strip has a copy of its neighbour's edge above it and below it: the halo.
constexpr int stripCells = stripRows * width, cellsWithHalo = stripCells + 2 * width;

// The plate is a ring from left to right, and cold beyond its top and bottom.
__host__ __device__ float relaxed(const float* plate, int row, int x) {
  const float* here = plate + row * width;
  return 0.25f * (here[x - width] + here[x + width] + here[(x + 1) % width] +
                  here[(x + width - 1) % width]);
}

__global__ void relax(const float* from, float* to, int firstRow, int rowStep) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, row = firstRow + blockIdx.y * rowStep;
  to[row * width + x] = relaxed(from, row, x);
}

std::vector<float> solveOnHost(std::vector<float> plate) {
  std::vector<float> next = plate;
  for (int step = 0; step < steps; ++step, plate.swap(next))
    for (int cell = width; cell < static_cast<int>(plate.size()) - width; ++cell)
      next[cell] = relaxed(plate.data(), cell / width, cell % width);
  return {plate.begin() + width, plate.end() - width};
}

int solve(int rank, int ranks) {
  std::vector<float> plate = randomValues(ranks * stripCells);
  plate.insert(plate.begin(), width, 0);
  plate.insert(plate.end(), width, 0);
  const auto first = plate.begin() + rank * stripCells;
  const std::vector<float> strip(first, first + cellsWithHalo);
  const DeviceArray one(strip), other(strip), whole(rank == 0 ? ranks * stripCells : 1);
  float *from = one.data(), *to = other.data();
  CHECK(cudaDeviceSynchronize()); // MPI waits for no stream, and a copy may still be on its way.

  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  for (int step = 0; step < steps; ++step, std::swap(from, to)) {
    MPI_Request swaps[4];
    MPI_Irecv(from, width, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &swaps[0]);
    MPI_Irecv(from + width + stripCells, width, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &swaps[1]);
    MPI_Isend(from + width, width, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &swaps[2]);
    MPI_Isend(from + stripCells, width, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &swaps[3]);
    relax<<<dim3(width / blockSize, stripRows - 2), blockSize>>>(from, to, 2, 1);
    MPI_Waitall(4, swaps, MPI_STATUSES_IGNORE);
    relax<<<dim3(width / blockSize, 2), blockSize>>>(from, to, 1, stripRows - 1);
    CHECK(cudaGetLastError());
    CHECK(cudaStreamSynchronize(nullptr));
  }

  MPI_Gather(from + width, stripCells, MPI_FLOAT, whole.data(), stripCells, MPI_FLOAT, 0,
             MPI_COMM_WORLD);
  return rank == 0 ? verify("halo", whole.read().data(), solveOnHost(plate), 1e-6f) : EXIT_SUCCESS;
}

int main(int count, char** words) {
  MPI_Init(&count, &words);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int status = solve(rank, ranks);
  MPI_Finalize();
  return status;
}
