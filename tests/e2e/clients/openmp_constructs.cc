// OpenMP with templates, lambdas, libm and structures, all used correctly.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

struct Range {
  int low = 1 << 30, high = 0;
};
#pragma omp declare reduction(widen:Range : omp_out.low = std::min(omp_out.low, omp_in.low), omp_out.high = std::max(omp_out.high, omp_in.high))

template <class T> void fill(T* onDevice, int count) {
  const auto square = [](int i) { return T(i) * i; };
#pragma omp target teams loop num_teams(2) is_device_ptr(onDevice)
  for (int i = 0; i < count; ++i) onDevice[i] = square(i);
}

int main() {
  std::vector<double> squares(300);
  double* data = squares.data();
#pragma omp target data map(from : data[ : 300]) use_device_ptr(data)
  fill(data, 300);

  double roots = 0;
#pragma omp target teams distribute parallel for simd num_teams(3) map(to : data[ : 300]) reduction(+ : roots)
  for (int i = 0; i < 300; ++i) roots += std::sqrt(data[i]);

  Range range;
  int bins[4] = {};
  struct {
    int first;
    char unmapped[100];
    int second;
  } steps{1, {}, 2};
#pragma omp target teams distribute parallel for num_teams(3) schedule(guided) map(range, bins) map(to : data[100 : 200], steps.first, steps.second) reduction(widen : range) reduction(+ : bins[ : 4])
  for (int i = 100; i < 300; ++i) {
    range = {std::min<int>(range.low, data[i]), std::max<int>(range.high, data[i])};
    bins[i % 4] += steps.first + steps.second;
  }

  short narrow = 0;
  float halves = 0;
#pragma omp target parallel map(narrow, halves)
  {
    int step;
#pragma omp single copyprivate(step)
    step = 3;
#pragma omp for
    for (int i = 0; i < 64; ++i) {
#pragma omp atomic
      narrow += step;
#pragma omp atomic
      halves += 0.5F;
    }
  }
  std::printf("%g %d %d %d %d %g\n", roots, range.low, range.high, bins[1], narrow, halves);
}
