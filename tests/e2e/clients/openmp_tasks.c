// Tasks within a target region, correctly ordered.
#include <stdio.h>

static int fibonacci(int k) { return k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2); }

int main(void) {
  int x = 0, y = 0, sum = 0, squares[16];
#pragma omp target parallel map(x, y, sum, squares)
#pragma omp single
  {
#pragma omp task depend(out : x)
    x = fibonacci(10);
#pragma omp task depend(in : x)
    y = x + 1;
    for (int i = 0; i < 16; ++i)
#pragma omp task firstprivate(i)
      squares[i] = i * i;
#pragma omp taskwait
    y += squares[15];
#pragma omp taskloop reduction(+ : sum)
    for (int i = 0; i < 16; ++i) sum += squares[i];
  }
  printf("%d %d\n", y, sum);
}
