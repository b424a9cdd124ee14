// What plain clang would compile to other results than nvcc.
#include <cstdio>

struct Cursor {
  int value, *place = &value;
  __device__ Cursor(int value) : value(value) {}
  __device__ Cursor(const Cursor& other) : value(other.value) {}
};

struct Holder {
  int tag;
  Cursor cursor;
};

template <class Count> struct Owner {
  Count* releases;
  __device__ Owner(Count* releases) : releases(releases) {}
  __device__ Owner(Owner&& other) : releases(other.releases) { other.releases = nullptr; }
  __device__ ~Owner() {
    if (releases) ++*releases;
  }
};

__device__ int set(Cursor cursor) { return cursor.value = 9, *cursor.place; }
__device__ int setHeld(Holder holder) { return holder.cursor.value = 8, *holder.cursor.place; }
__device__ __noinline__ void take(Owner<int> owner) { Owner<int> mine((Owner<int>&&)owner); }
__device__ __noinline__ int spoil(int3 plain) { return plain.x += plain.z; }
__device__ int (*indirect)(Cursor) = set;

__global__ void arguments(int3 plain) {
  int releases = 0;
  take(Owner<int>(&releases));
  const int sum = spoil(plain);
  printf("%d %d %d, %d release, %d %d\n", set(1), indirect(1), setHeld({0, 1}), releases, sum,
         plain.x);
}

__global__ void conversions(float x) {
  printf("%d %d %d %d, %d %u\n", (unsigned char)x, (signed char)(x / 2), short(x * 100),
         (unsigned char)-x, int(1e20f), unsigned(-1.5f));
}

struct Settings {
#ifdef _OPENMP
  int threads;
#endif
#ifdef __SSE4_2__
  int lanes;
#endif
  int value;
};

__global__ void macros(Settings settings) {
#ifdef __CUDA_ARCH_SPECIFIC__
  printf("%d of %d bytes, %d\n", settings.value, int(sizeof settings), __CUDA_ARCH_SPECIFIC__);
#endif
}

int main() {
  arguments<<<1, 1>>>({1, 2, 3});
  conversions<<<1, 1>>>(420.5f);
  Settings settings = {};
  settings.value = 5;
  macros<<<1, 1>>>(settings);
  return cudaDeviceSynchronize();
}
