// A matrix product on the tensor cores, against OpenBLAS's sgemm.
#include "../../device.h"
#include "inputs.h"

#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int tile = 16, warps = 4;

// Each warp makes one tile of c.
__global__ void gemm(const half* a, const half* b, float* c, int n) {
  const int row = (blockIdx.y * warps + threadIdx.y) * tile, column = blockIdx.x * tile;
  wmma::fragment<wmma::matrix_a, tile, tile, tile, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, tile, tile, tile, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, tile, tile, tile, float> sum;
  wmma::fill_fragment(sum, 0.0F);
  for (int k = 0; k < n; k += tile) {
    wmma::load_matrix_sync(left, a + row * n + k, n);
    wmma::load_matrix_sync(right, b + k * n + column, n);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::store_matrix_sync(c + row * n + column, sum, n, wmma::mem_row_major);
}

int main(int argc, char** argv) {
  const bool small = bench::isSmall(argc, argv);
  const int n = small ? 256 : 1024;
  const auto a = randomHalves(size_t{1} * n * n, 1), b = randomHalves(a.size(), 2);

  cu::Array<half> dA(std::vector<half>(a.begin(), a.end())),
      dB(std::vector<half>(b.begin(), b.end()));
  cu::Array<float> dC(a.size());
  const double seconds = bench::measure(small, [&] {
    gemm<<<dim3(n / tile, n / tile / warps), dim3(32, warps)>>>(dA, dB, dC, n);
    cu::finish();
  });
  bench::report(dC.read(), seconds);
}
