// Kernels for the counters of `heddle profile --gpu`. The argument names the group to launch.
#include <cooperative_groups.h>
#include <mma.h>

#include <cassert>
#include <cstdio>
#include <numeric>
#include <string_view>
#include <vector>

constexpr int blocks = 6, blockSize = 96, threads = blocks * blockSize;

__device__ int threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }

__host__ __device__ unsigned scramble(unsigned x) {
  x = (x + 1) * 0x9e3779b1;
  return (x ^ x >> 15) * 0x85ebca6b >> 8;
}

template <class T, class Value> T* filled(int count, Value value) {
  std::vector<T> host(count);
  for (int i = 0; i < count; ++i) host[i] = value(i);
  T* array;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemcpy(array, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <class T> T* zeros(int count) {
  return filled<T>(count, [](int) { return T{}; });
}

void printSum(const char* name, const int* array, int count) {
  std::vector<int> host(count);
  cudaMemcpy(host.data(), array, count * sizeof(int), cudaMemcpyDeviceToHost);
  std::printf("%s %d\n", name, std::accumulate(host.begin(), host.end(), 0));
}

// Each must have the profile that it has on the CPU.
namespace alike {

__global__ void transpose(const float* in, float* out, int side) {
  __shared__ float tile[16][16];
  const int x = blockIdx.x * 16, y = blockIdx.y * 16;
  tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * side + x + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += tile[threadIdx.x][k]; // @merged
  out[(x + threadIdx.x) * side + y + threadIdx.y] = sum + tile[threadIdx.x][threadIdx.y];
}

__global__ void unevenLoops(float* values, int count) {
  if (threadNumber() >= count) return;
  float x = values[threadNumber()];
  for (unsigned i = 0; i < scramble(threadNumber()) % (4 + 8 * blockIdx.x); ++i)
    x = i % 3 == 0 ? x * x + 1 : x / 3;
  values[threadNumber()] = x;
}

__device__ __noinline__ void halve(float* value, unsigned times) {
  for (unsigned i = 0; i < times; ++i) *value /= 2 + i;
  value[threads] = 1;
}

/// Lanes part in each way that they can, and are together again for the next line.
__global__ void partings(float* values) {
  float* own = values + threadNumber();
  const unsigned choice = scramble(threadNumber());
  for (unsigned i = 0; i < choice % 5; ++i) halve(own, choice % 3 + i);
  halve(own, choice % 4);
  own[2 * threads] = __shfl_xor_sync(~0U, *own, 1);
  if (choice % 2 != 0) {
    for (unsigned i = 0; i < choice % 7; ++i) *own = 3 / *own;
    own[3 * threads] = 1;
  }
  __syncthreads();
  if (choice % 3 == 0) return;
  own[4 * threads] = 1;
}

/// Far more patterns than a probe can remember, so that warps meter most passes themselves.
template <class T> __global__ void scatter(const unsigned* places, T* global, unsigned* bins) {
  __shared__ T shared[512];
  __shared__ unsigned counts[64];
  T own[64] = {};
#pragma unroll 1
  for (int round = 0; round < 24; ++round) {
    const unsigned place = places[round * threads + threadNumber()];
    if (place % 16 == 0) continue;
    const unsigned index = round % 3 == 0   ? place % 512
                           : round % 3 == 1 ? threadIdx.x * 3 + place % 3
                                            : scramble(round * threads + threadNumber() / 2) % 512;
    own[place % 64] = global[index];
    shared[index] = own[place / 8 % 64];
    global[512 + index] = shared[index ^ 1];
    atomicAdd(&counts[place % 64], 1);
    atomicAdd(&bins[index], 1);
  }
}

__device__ __noinline__ float sumOf(const float* values, int stride) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < stride; ++i) sum += values[threadIdx.x * stride + i];
  return sum;
}

__device__ __noinline__ float sumTwice(const float* values) {
  return sumOf(values, 1) + sumOf(values, 2);
}

/// One function, called from several places and on three memories.
__global__ void calls(float* values) {
  __shared__ float shared[2 * blockSize];
  shared[threadIdx.x] = shared[blockSize + threadIdx.x] = 1;
  __syncthreads();
  float own[4] = {1, 2, 3, 4};
  values[threads + threadNumber()] =
      sumTwice(values) + sumTwice(shared) + sumOf(own - threadIdx.x * 4, 4);
}

__constant__ float table[64];

__global__ void lookUp(float* values) { values[threadNumber()] = table[threadIdx.x % 64]; }

__global__ void multiply(const half* a, float* c, int stride) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  load_matrix_sync(left, a, stride);
  load_matrix_sync(right, a, 16);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(c, sums, 16, mem_row_major);
}

__global__ void copySomeLanes(const float4* from, float4* to) {
  __shared__ float4 tile[blockSize];
  const unsigned place = __cvta_generic_to_shared(&tile[threadIdx.x]);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2; cp.async.wait_all;" ::"r"(place),
               "l"(from + threadNumber()), "r"(threadIdx.x % 3 * 8)
               : "memory");
  to[threadNumber()] = tile[threadIdx.x];
}

/// It leaves no shared memory for the counters.
__global__ void crowded(float* values) {
  extern __shared__ float all[];
#pragma unroll 1
  for (int i = threadIdx.x; i < 4 * blockSize; i += blockSize) all[2 * i] = values[i];
  values[threads + threadNumber()] = all[2 * threadIdx.x];
}

void run() {
  constexpr int side = 128;
  float *values = zeros<float>(side * side), *others = zeros<float>(side * side);
  transpose<<<dim3(8, 8), dim3(16, 16)>>>(values, others, side);
  unevenLoops<<<blocks, 77>>>(values, blocks * 77 - 40);
  partings<<<blocks, blockSize>>>(values);
  const unsigned* places = filled<unsigned>(24 * threads, scramble);
  scatter<<<blocks, blockSize>>>(places, zeros<char>(1024), zeros<unsigned>(512));
  scatter<<<blocks, blockSize>>>(places, zeros<float4>(1024), zeros<unsigned>(512));
  calls<<<blocks, blockSize>>>(values);
  lookUp<<<blocks, blockSize>>>(values);
  multiply<<<1, 32>>>(zeros<half>(1024), others, 40);
  copySomeLanes<<<blocks, blockSize>>>(zeros<float4>(threads), zeros<float4>(threads));
  int most;
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  cudaFuncSetAttribute(crowded, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
  crowded<<<blocks, blockSize, most>>>(values);
}

} // namespace alike

// Each would give another result if it ran twice.
namespace once {

__global__ void increment(int* values, int* total) {
  values[threadNumber()] += 1;
  atomicAdd(total, 1);
  assert(threadNumber() < threads);
  if (threadNumber() == 0) printf("printed\n");
}

/// After the original there would be nothing left to count.
__global__ void countDown(const int* from, int* to) {
#pragma unroll 1
  while (from[threadNumber()] > 0) to[threadNumber()] = from[threadNumber()] - 1; // @down
}

__device__ int next;

__global__ void takeTickets(int* out) {
  if (threadIdx.x == 0 && atomicAdd(&next, 1) < blocks) out[blockIdx.x] += 1; // @ticket
}

__global__ void throughPointers(int* const* rows) { rows[blockIdx.x][threadIdx.x] += 1; }

__global__ void allocate(int* out) {
  int* own = static_cast<int*>(malloc(sizeof(int)));
  *out += own != nullptr;
  free(own);
}

__global__ void cooperate(int* values) {
  values[threadNumber()] += 1;
  cooperative_groups::this_grid().sync();
  values[threads + threadNumber()] += values[threads - 1 - threadNumber()];
}

void run() {
  int *values = zeros<int>(2 * threads), *total = zeros<int>(1);
  increment<<<blocks, blockSize>>>(values, total);
  printSum("values", values, threads);
  printSum("total", total, 1);
  int* threes = filled<int>(threads, [](int) { return 3; });
  countDown<<<blocks, blockSize>>>(threes, threes);
  printSum("left", threes, threads);
  takeTickets<<<blocks, blockSize>>>(threes);
  printSum("tickets", threes, threads);
  int* const* rows = filled<int*>(blocks, [&](int i) { return values + i * blockSize; });
  throughPointers<<<blocks, blockSize>>>(rows);
  printSum("rows", values, threads);
  allocate<<<1, 1>>>(total);
  printSum("allocated", total, 1);
  void* arguments[] = {&values};
  cudaLaunchCooperativeKernel(cooperate, blocks, blockSize, arguments);
  printSum("together", values + threads, threads);
}

} // namespace once

__global__ void scale(float* values, float factor, int count) {
  if (threadNumber() < count) values[threadNumber()] *= factor;
}

__global__ void gather(const int* index, const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x * *index];
}

/// More than are counted one by one.
constexpr int manyLaunches = 2100;

void repeat() {
  float *in = zeros<float>(32 * 8), *out = zeros<float>(32);
  for (int i = 0; i < manyLaunches; ++i) scale<<<1, 32>>>(out, i, i % 2 == 0 ? 32 : 8);
  int* strides = filled<int>(2, [](int i) { return i == 0 ? 1 : 8; });
  for (int i = 0; i < manyLaunches; ++i) gather<<<1, 32>>>(strides + i % 2, in, out);
}

// What steers these kernels reaches their addresses and branches only by a roundabout way.
namespace indirect {

__global__ void byShuffle(const int* stride, const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x * __shfl_sync(~0U, *stride, 0)];
}

__global__ void byShuffledArgument(int stride, const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x * __shfl_sync(~0U, stride + threadIdx.x, 0)];
}

__global__ void byVote(const int* stride, float* out) {
  if (__any_sync(~0U, *stride > 1)) out[threadIdx.x] = 1;
}

__global__ void byBarrier(const int* stride, float* out) {
  if (__syncthreads_or(*stride > 1)) out[threadIdx.x] = 1;
}

__global__ void byRowLength(const int* stride, float* out) {
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> tile;
  nvcuda::wmma::fill_fragment(tile, 1);
  nvcuda::wmma::store_matrix_sync(out, tile, *stride / 8 * 16, nvcuda::wmma::mem_row_major);
}

void run() {
  float *in = zeros<float>(32 * 8), *out = zeros<float>(16 * 16);
  int* stored = zeros<int>(1);
  for (const int stride : {1, 8}) {
    cudaMemcpy(stored, &stride, sizeof stride, cudaMemcpyHostToDevice);
    byShuffle<<<1, 32>>>(stored, in, out);
    byShuffledArgument<<<1, 32>>>(stride, in, out);
    byVote<<<1, 32>>>(stored, out);
    byBarrier<<<1, 32>>>(stored, out);
    byRowLength<<<1, 32>>>(stored, out);
    cudaDeviceSynchronize();
  }
}

} // namespace indirect

int main(int, char** argv) {
  const std::string_view group = argv[1];
  if (group == "alike") alike::run();
  if (group == "once") once::run();
  if (group == "repeat") repeat();
  if (group == "indirect") indirect::run();
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
