// A spread of OpenMP constructs, all used correctly.
#include <omp.h>
#include <stdio.h>

enum { n = 2000 };
static int a[n], b[n];

#pragma omp declare target
int scale = 3;
int scaled(int x) { return scale * x; }
#pragma omp end declare target

static long reductions(void) {
  double sum = 0;
  int most = 0;
#pragma omp target teams distribute parallel for simd num_teams(4) map(to : a) reduction(+ : sum) reduction(max : most)
  for (int i = 0; i < n; ++i) {
    sum += scaled(a[i]);
    most = a[i] > most ? a[i] : most;
  }
  return sum + most;
}

static long atomics(void) {
  int bins[4] = {0};
#pragma omp target teams distribute parallel for simd num_teams(4) map(bins)
  for (int i = 0; i < n; ++i) {
#pragma omp atomic
    bins[i % 4] += i;
  }
  return bins[1];
}

static long exclusion(void) {
  long sum = 0;
#pragma omp target map(sum)
  {
#pragma omp parallel for
    for (int i = 0; i < 200; ++i) {
#pragma omp critical
      sum += i;
    }
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel for
    for (int i = 0; i < 50; ++i) {
      omp_set_lock(&lock);
      sum += i;
      omp_unset_lock(&lock);
    }
  }
  return sum;
}

static long dependences(void) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(3) map(from : b) nowait depend(out : b)
  for (int i = 0; i < 40; ++i)
    for (int j = 0; j < 50; ++j) b[i * 50 + j] = i * j;
#pragma omp target teams distribute parallel for num_teams(2) map(b) nowait depend(inout : b)
  for (int i = 0; i < n; ++i) b[i] *= 2;
#pragma omp taskwait
  return b[n - 1];
}

static long barriers(void) {
  long sum = 0;
#pragma omp target teams num_teams(2) reduction(+ : sum)
  {
    int tile[64];
#pragma omp parallel reduction(+ : sum)
    {
#pragma omp for
      for (int i = 0; i < 64; ++i) tile[i] = i;
#pragma omp for schedule(dynamic, 3)
      for (int i = 0; i < 64; ++i) sum += tile[63 - i];
    }
    sum += tile[6];
  }
  return sum;
}

static long worksharing(void) {
  int x = 0, y = 0, last = 0, digits = 0;
#pragma omp target map(x, y, last, digits)
  {
#pragma omp parallel sections
    {
#pragma omp section
      x = 1;
#pragma omp section
      y = 2;
    }
#pragma omp parallel for simd lastprivate(last)
    for (int i = 0; i < 100; ++i) last = i;
#pragma omp parallel for ordered
    for (int i = 0; i < 10; ++i) {
#pragma omp ordered
      digits = digits * 2 + i;
    }
  }
  return x + y + last + digits;
}

static long flag(void) {
  int ready = 0, sent = 0, received = 0;
#pragma omp target parallel num_threads(2) map(ready, sent, received)
  if (omp_get_thread_num() == 1) {
    printf("thread 1 of %d\n", omp_get_num_threads());
    sent = 5;
#pragma omp flush
#pragma omp atomic write
    ready = 1;
  } else {
    for (int seen = 0; !seen;) {
#pragma omp atomic read
      seen = ready;
    }
#pragma omp flush
    received = sent;
  }
  return received;
}

int main(void) {
  long (*const parts[])(void) = {reductions, atomics,     exclusion, dependences,
                                 barriers,   worksharing, flag};
  for (int i = 0; i < n; ++i) a[i] = i;
  for (int i = 0; i < 7; ++i) printf("%ld\n", parts[i]());
}
