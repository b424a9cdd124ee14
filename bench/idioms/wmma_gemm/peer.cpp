// A matrix product on the tensor cores, against OpenBLAS's sgemm.
#include "inputs.h"

#include <cblas.h>

int main(int argc, char** argv) {
  const bool small = bench::isSmall(argc, argv);
  const int n = small ? 256 : 1024;
  const auto a = randomHalves(size_t{1} * n * n, 1), b = randomHalves(a.size(), 2);
  std::vector<float> c(a.size());
  const double seconds = bench::measure(small, [&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, b.data(), n, 0,
                c.data(), n);
  });
  bench::report(c, seconds);
}
