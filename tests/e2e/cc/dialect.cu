// What nvcc has and plain clang lacks.
#include <cstdio>

struct Pair {
  int first;
  float second[3];
};
__managed__ Pair pair = {1, {2, 3, 4}};
static __managed__ int count = 5;

__global__ void change() {
  pair.second[1] += float(pair.first);
  ++count;
}

__global__ void greet() { printf("before main\n"); }
static const int early = (greet<<<1, 1>>>(), cudaDeviceSynchronize());

template <int Blocks> __global__ void __cluster_dims__(Blocks, 1, 1) __maxnreg__(40) clustered() {
  unsigned blocks;
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
  if (blockIdx.x == 0) printf("cluster of %u\n", blocks);
}

__global__ void describe(float a, float b, float c, int cells) {
  static_cast<volatile float*>(__builtin_alloca(cells * sizeof a))[cells - 1] = a;
#ifdef __CUDA_ARCH__
  printf("sm %d of %d, fused %g\n", __CUDA_ARCH__, __CUDA_ARCH_LIST__, a * b + c);
#endif
}

int main(int words, char**) {
  pair.first += count;
  change<<<1, 1>>>();
  cudaDeviceSynchronize();
  const float* chosen = words == 1 ? &pair.second[1] : &pair.second[2];
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, &count);
  std::printf("%g %d %d managed %d\n", *chosen, count, early,
              attributes.type == cudaMemoryTypeManaged);
  clustered<4><<<8, 1>>>();
  cudaDeviceSynchronize();
  describe<<<1, 1>>>(4097, 4097, -16785408, 3);
  return cudaDeviceSynchronize();
}
