// Declarations that nvcc takes, and clang only with the help of `heddle cc`.
#include "expect.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

template <class First, class Second> struct Pair {
  First first = 1;
  Second second = 2;
};

template <int count> __global__ void shared() {
  extern __shared__ __align__(128) char dynamic[];
  __shared__ char padding;
  __shared__ alignas(64) Pair<int, char> pairs[count][2], single;
  __shared__ alignas(double) char bytes[3];
  const auto write = [=] { pairs[threadIdx.x][1].first = threadIdx.x; };
  write();
  if (threadIdx.x == 0) single.second = padding = bytes[0] = dynamic[0] = 9;
  __syncthreads();
  EXPECT(pairs[count - 1 - threadIdx.x][1].first + single.second, count + 8 - threadIdx.x);
  EXPECT(sizeof pairs + __isShared(&single), count * 16 + 1);
  EXPECT(__cvta_generic_to_shared(&single) % 64 + __cvta_generic_to_shared(dynamic) % 128, 0);
}

struct Table {
  int values[64];
};

__device__ __noinline__ int lookUp(const Table& table) {
  return table.values[threadIdx.x] + 100 * __isLocal(&table);
}

__global__ void parameters(const __grid_constant__ int base, const __grid_constant__ Table table) {
  EXPECT(lookUp(table), base + threadIdx.x);
}

int main() {
  shared<32><<<1, 32, 16>>>();
  shared<5><<<1, 5, 16>>>();
  report("shared");
  Table table;
  for (int i = 0; i < 64; ++i) table.values[i] = 7 + i;
  parameters<<<1, 64>>>(7, table);
  report("parameters");
}
