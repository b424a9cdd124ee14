// CUB's radix sort, against std::sort on one core.
#include "../../scratch.h"

#include <cub/device/device_radix_sort.cuh>

int main(int argc, char** argv) {
  const bool small = bench::isSmall(argc, argv);
  const int n = small ? 250'000 : 16'000'000;
  const auto in = bench::uniform<unsigned>(n, 1, 0, 0x1p32);

  cu::Array<unsigned> dIn(in), dOut(n);
  const double seconds = cu::measureWithScratch(small, [&](char* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, static_cast<unsigned*>(dIn),
                                          static_cast<unsigned*>(dOut), n);
  });
  bench::report(dOut.read(), seconds);
}
