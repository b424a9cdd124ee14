// Three transposes of a square matrix, each faster than the last. docs/tutorial.md follows them.
//
//     heddle profile examples/transpose.cu
#include "common.h"

// A block moves a square of side x side elements, `rows` rows at a time.
constexpr int side = 32, rows = 8;

// A warp reads along a row and writes down a column.
__global__ void transposeNaive(const float* in, float* out, int n) {
  const int x = blockIdx.x * side + threadIdx.x, y = blockIdx.y * side + threadIdx.y;
  for (int r = 0; r < side; r += rows) {
    const float value = in[(y + r) * n + x];
    out[x * n + y + r] = value;
  }
}

// The square is turned in shared memory, so that a warp writes along a row too.
__global__ void transposeTiled(const float* in, float* out, int n) {
  __shared__ float tile[side][side];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * side, top = blockIdx.y * side;
  for (int r = 0; r < side; r += rows) tile[y + r][x] = in[(top + y + r) * n + left + x];
  __syncthreads();
  for (int r = 0; r < side; r += rows) {
    const float value = tile[x][y + r];
    out[(left + y + r) * n + top + x] = value;
  }
}

// With one more element in each row of the tile, a column lies in 32 different banks.
__global__ void transposePadded(const float* in, float* out, int n) {
  __shared__ float tile[side][side + 1];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * side, top = blockIdx.y * side;
  for (int r = 0; r < side; r += rows) tile[y + r][x] = in[(top + y + r) * n + left + x];
  __syncthreads();
  for (int r = 0; r < side; r += rows) {
    const float value = tile[x][y + r];
    out[(left + y + r) * n + top + x] = value;
  }
}

int main() {
  constexpr int n = 2048;
  const std::vector<float> matrix = randomValues(n * n);
  std::vector<float> expected(n * n);
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) expected[x * n + y] = matrix[y * n + x];

  // Each kernel takes the last one's result, and three transposes make one.
  const DeviceArray a(matrix), b(n * n), c(n * n), d(n * n);
  const dim3 grid(n / side, n / side), block(side, rows);
  transposeNaive<<<grid, block>>>(a.data(), b.data(), n);
  transposeTiled<<<grid, block>>>(b.data(), c.data(), n);
  transposePadded<<<grid, block>>>(c.data(), d.data(), n);
  CHECK(cudaGetLastError());
  return verify("transpose", d.read().data(), expected, 0);
}
