// The library that the user's tests in cases.py test. Each function gives a cudaError_t.
#include <cstdint>

__global__ void shift(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x + 1]; // the read
}

__global__ void agree(int* flag) {
  *flag = 1; // the same value
}

__global__ void dawdle(int* out, int turns) {
  unsigned state = 1;
  for (int i = 0; i < turns; ++i) state = state * state + 1;
  out[1] = state; // the late write
}

__global__ void await(volatile int* flag) {
  while (*flag == 0) {
  }
}

static int* zeros(int count) {
  int* memory = nullptr;
  if (cudaMalloc(&memory, count * sizeof(int)) == cudaSuccess)
    cudaMemset(memory, 0, count * sizeof(int));
  return memory;
}

static int* flag;

extern "C" {

int shifted(int threads, int count) {
  int *in = zeros(count), *out = zeros(threads);
  shift<<<1, threads>>>(in, out);
  cudaFree(in);
  cudaFree(out);
  return cudaGetLastError();
}

int wild() {
  shift<<<1, 1>>>(reinterpret_cast<int*>(uintptr_t{64}), zeros(1));
  return cudaDeviceSynchronize();
}

int agreed() {
  agree<<<2, 1>>>(zeros(1));
  return cudaDeviceSynchronize();
}

int unawaited() {
  dawdle<<<1, 1>>>(zeros(1), 3000000);
  return cudaGetLastError();
}

int hold() {
  if (cudaError_t error = cudaMallocHost(&flag, sizeof(int))) return error;
  *flag = 0;
  await<<<1, 1>>>(flag);
  return cudaGetLastError();
}

int release() {
  *static_cast<volatile int*>(flag) = 1;
  return cudaDeviceSynchronize();
}
}
