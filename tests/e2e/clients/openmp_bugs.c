// One bug in each region.
#include <omp.h>

enum { n = 512 };
static int a[n], b[n];

int main(void) {
  int sum = 0;
#pragma omp target parallel for map(sum, a)
  for (int i = 0; i < n; ++i) sum += a[i]; // BUG race-global

#pragma omp target teams num_teams(2) map(sum, a)
  {
#pragma omp parallel for
    for (int i = 0; i < 8; ++i) a[omp_get_team_num() * 8 + i] = i;
    sum += 1; // BUG race-global
  }

#pragma omp target parallel map(a, b)
  {
#pragma omp for nowait
    for (int i = 0; i < n; ++i) a[i] = i + 1;
#pragma omp for
    for (int i = 0; i < n; ++i) b[i] = a[n - 1 - i]; // BUG race-global
  }

#pragma omp target teams distribute parallel for num_teams(2) map(from : a) map(alloc : b)
  for (int i = 0; i < n; ++i) a[i] = b[i] + 1; // BUG uninitialized

#pragma omp target data map(a, b)
#pragma omp target teams distribute parallel for num_teams(2)
  for (int i = 0; i < n; ++i) a[i] = b[i + 1]; // BUG out-of-bounds
}
