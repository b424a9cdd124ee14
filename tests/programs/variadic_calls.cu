// Device functions with variable arguments, called directly, through a pointer and recursively.
#include "check.h"

#include <cstdarg>

/// Adds `pairs` products of an int and a double.
__device__ __noinline__ int dot(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double sum = 0;
  for (int i = 0; i < pairs; ++i) {
    const int factor = va_arg(list, int);
    sum += factor * va_arg(list, double);
  }
  va_end(list);
  return int(sum);
}

__device__ __noinline__ int digits(int count, ...) {
  va_list list;
  va_start(list, count);
  const int first = va_arg(list, int);
  const int rest = count == 1 ? 0 : digits(count - 1, first + 1, 9);
  const int last = count == 1 ? first : first + va_arg(list, int) - 9;
  va_end(list);
  return rest * 10 + last;
}

__device__ int (*pointer)(int, ...) = dot;

__global__ void calls(int* out, int one) {
  out[0] = dot(one - 1);
  out[1] = dot(one, 4, 2.5);
  out[2] = dot(one + 2, 1, 100.0, 2, 10.0, 3, 1.0);
  out[3] = pointer(one + 1, 2, 0.5, 3, 2.0);
  out[4] = digits(one + 3, one, 9);
}

int main() {
  const DeviceArray<int> out(5);
  calls<<<1, 1>>>(out, 1);
  printIntegers("results", out);
}
