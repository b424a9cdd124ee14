// soak PHASES ROUNDS LAUNCHES: in each phase, eight new threads each do that many rounds of that
// many launches. All that a round makes, it frees. A line of what the process holds follows each
// phase.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <string>
#include <thread>
#include <vector>

#define CHECK(call) require((call) == 0, #call)

constexpr unsigned threads = 8, words = 64;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::_Exit(1);
}

__global__ void increment(unsigned* values) { ++values[threadIdx.x]; }

/// Takes each word through `passes` of x = 5x + step.
std::string stepsPtx(unsigned step) {
  return R"(.version 7.0
.target sm_75
.address_size 64
.global .u32 step = )" +
         std::to_string(step) + R"(;
.visible .entry steps(.param .u64 values, .param .u32 passes) {
  .reg .b32 %x, %left, %step;
  .reg .b64 %at;
  .reg .pred %more;
  ld.param.u64 %at, [values];
  ld.param.u32 %left, [passes];
  ld.global.u32 %step, [step];
  mov.u32 %x, %tid.x;
  mad.wide.u32 %at, %x, 4, %at;
  ld.global.u32 %x, [%at];
again:
  mad.lo.u32 %x, %x, 5, %step;
  sub.u32 %left, %left, 1;
  setp.ne.u32 %more, %left, 0;
  @%more bra again;
  add.u32 %x, %x, )" +
         std::to_string(step) + R"(;
  st.global.u32 [%at], %x;
  ret;
})";
}

unsigned* allocate(unsigned kind, size_t bytes, cudaStream_t stream) {
  unsigned* memory = nullptr;
  if (kind == 0) CHECK(cudaMalloc(&memory, bytes));
  if (kind == 1) CHECK(cudaMallocManaged(&memory, bytes));
  if (kind == 2) CHECK(cudaMallocAsync(&memory, bytes, stream));
  return memory;
}

void doRound(unsigned number, unsigned launches) {
  // A long kernel is compiled. Most of those come from the cache, and a few are new.
  const bool isLong = number % 25 == 0, isNew = number % 200 == 0;
  const unsigned step = isNew ? number + 3 : number % 3, kind = number % 3;
  unsigned passes = isLong ? 400000 : 3;

  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  CUmodule module = nullptr;
  CUfunction steps = nullptr;
  unsigned* result = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, number % 2 ? cudaStreamNonBlocking : 0));
  CHECK(cudaEventCreate(&event));
  CHECK(cudaMallocHost(&result, words * 4));
  unsigned* values = allocate(kind, words * 4 + number % 61 * 1000, stream);
  CHECK(cuModuleLoadData(&module, stepsPtx(step).c_str()));
  CHECK(cuModuleGetFunction(&steps, module, "steps"));

  CHECK(cudaMemsetAsync(values, 0, words * 4, stream));
  for (unsigned i = 1; i < launches; ++i) increment<<<1, words, 0, stream>>>(values);
  void* parameters[] = {&values, &passes};
  CHECK(cuLaunchKernel(steps, 1, 1, 1, words, 1, 1, 0, stream, parameters, nullptr));
  CHECK(cudaMemcpyAsync(result, values, words * 4, cudaMemcpyDefault, stream));
  CHECK(cudaEventRecord(event, stream));
  CHECK(cudaEventSynchronize(event));

  unsigned expected = launches - 1;
  for (unsigned i = 0; i < passes; ++i) expected = expected * 5 + step;
  for (unsigned i = 0; i < words; ++i) require(result[i] == expected + step, "the result");

  CHECK(kind == 2 ? cudaFreeAsync(values, stream) : cudaFree(values));
  CHECK(cudaFreeHost(result));
  CHECK(cuModuleUnload(module));
  CHECK(cudaEventDestroy(event));
  CHECK(cudaStreamDestroy(stream));
}

long kibibytesOf(const std::string& field) {
  std::ifstream status("/proc/self/status");
  long value = 0;
  for (std::string word; status >> word;)
    if (word == field) status >> value;
  return value;
}

long countIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

void printHoldings() {
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  std::ifstream maps("/proc/self/maps");
  long mappings = 0;
  for (std::string line; std::getline(maps, line);) ++mappings;
  std::printf("heap_kib %zu resident_kib %ld mappings %ld threads %ld files %ld\n",
              (heap.uordblks + heap.hblkhd) / 1024,
              kibibytesOf("RssAnon:") + kibibytesOf("RssShmem:"), mappings,
              countIn("/proc/self/task"), countIn("/proc/self/fd"));
  std::fflush(stdout);
}

int main(int, char** arguments) {
  const unsigned phases = std::atoi(arguments[1]), rounds = std::atoi(arguments[2]),
                 launches = std::atoi(arguments[3]);
  for (unsigned phase = 0; phase < phases; ++phase) {
    std::vector<std::thread> crew;
    for (unsigned thread = 0; thread < threads; ++thread)
      crew.emplace_back([=] {
        for (unsigned i = 0; i < rounds; ++i)
          doRound((phase * threads + thread) * rounds + i, launches);
      });
    for (std::thread& thread : crew) thread.join();
    CHECK(cudaDeviceSynchronize());
    printHoldings();
  }
}
