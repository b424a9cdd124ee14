// Flags, hints and host memory that a GPU refuses, and calls that it refuses during a capture.
#include "status.h"

#include <sys/mman.h>

__global__ void copyWord(int* to, const int* from) { *to = *from; }

template <class Call> void whileCapturing(const char* label, Call call) {
  const cudaStream_t stream = newStream();
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  show(label, call(stream));
  show("  the capture", cudaStreamEndCapture(stream, &graph));
}

void captures(int* words) {
  int host = 0;
  whileCapturing("register", [&](cudaStream_t) { return cudaHostRegister(&host, sizeof host, 0); });
  whileCapturing("set a limit",
                 [](cudaStream_t) { return cudaDeviceSetLimit(cudaLimitStackSize, 2048); });
  whileCapturing("peer copy", [&](cudaStream_t stream) {
    return cudaMemcpyPeerAsync(words, 0, words + 1, 0, 4, stream);
  });
}

void hints(int* words) {
  show("two ways to wait", cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  int* managed = nullptr;
  CHECK(cudaMallocManaged(&managed, 4096));
  show("accessed by a NUMA node",
       cudaMemAdvise(managed, 4096, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeHostNuma, 0}));
  show("prefetch to no NUMA node",
       cudaMemPrefetchAsync(managed, 4096, {cudaMemLocationTypeHostNuma, 9999}, 0));
  const auto window = [&](size_t bytes, float ratio, cudaAccessProperty onMiss) {
    cudaStreamAttrValue value{};
    value.accessPolicyWindow = {words, bytes, ratio, cudaAccessPropertyPersisting, onMiss};
    return cudaStreamSetAttribute(newStream(), cudaStreamAttributeAccessPolicyWindow, &value);
  };
  show("a sound window", window(64, 1, cudaAccessPropertyStreaming));
  show("a ratio of 2", window(64, 2, cudaAccessPropertyStreaming));
  show("a window of 4 GiB", window(size_t{1} << 32, 1, cudaAccessPropertyStreaming));
  show("persisting misses", window(64, 1, cudaAccessPropertyPersisting));
}

void hostMemory(int* words) {
  constexpr size_t page = 4096;
  auto* pages = static_cast<char*>(
      mmap(nullptr, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  auto* readOnly = reinterpret_cast<int*>(pages);
  *readOnly = 42;
  mprotect(readOnly, page, PROT_READ);
  mprotect(pages + 2 * page, page, PROT_NONE);
  show("a read-only page", cudaHostRegister(readOnly, page, 0));
  show("into a forbidden page", cudaHostRegister(pages + page, 2 * page, 0));
  show("a forbidden page, to read",
       cudaHostRegister(pages + 2 * page, page, cudaHostRegisterReadOnly));
  show("a read-only page, to read", cudaHostRegister(readOnly, page, cudaHostRegisterReadOnly));
  show("fill it", cudaMemset(readOnly, 0, 4));
  show("copy to it", cudaMemcpy(readOnly, words, 4, cudaMemcpyDefault));
  int seen = 0;
  copyWord<<<1, 1>>>(words, readOnly);
  CHECK(cudaMemcpy(&seen, words, sizeof seen, cudaMemcpyDeviceToHost));
  std::printf("a kernel reads %d\n", seen);
  copyWord<<<1, 1>>>(readOnly, words);
  show("a kernel writes", cudaDeviceSynchronize());
}

int main() {
  const DeviceArray<int> words(16);
  captures(words);
  hints(words);
  hostMemory(words);
}
