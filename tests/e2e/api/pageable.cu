// Gives a kernel the heap, the stack and a global of the host, and then the mistake that is named.
#include "../../programs/status.h"

#include <string>
#include <sys/mman.h>

int global[64];
const int readOnly[64] = {5};

__global__ void sum(int* to, const int* a, const int* b) {
  to[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

int main(int, char** arguments) {
  int allowed = 0, stack[64];
  CHECK(cudaDeviceGetAttribute(&allowed, cudaDevAttrPageableMemoryAccess, 0));
  std::printf("attribute %d\n", allowed);
  std::vector<int> heap(64, 1000);
  for (int i = 0; i < 64; ++i) stack[i] = i;
  show("prefetch", cudaMemPrefetchAsync(heap.data(), 256, {cudaMemLocationTypeDevice, 0}, 0));
  sum<<<1, 64>>>(global, heap.data(), stack);
  show("sum", cudaDeviceSynchronize());
  if (!allowed) return 0;
  std::printf("last %d\n", global[63]);
  sum<<<1, 64>>>(stack, readOnly, readOnly);
  finish();
  std::printf("from a read-only page %d\n", stack[0]);

  const DeviceArray<int> copy(1);
  CHECK(cudaMemsetAsync(heap.data(), 1, 256));
  sum<<<1, 64>>>(global, heap.data(), heap.data());
  CHECK(cudaMemcpyAsync(copy, global, 4, cudaMemcpyDeviceToDevice));
  printIntegers("filled, doubled and copied", copy);
  show("fill a read-only page", cudaMemset(const_cast<int*>(readOnly), 0, 4));

  int* page = (int*)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sum<<<1, 64>>>(page, global, global);
  finish();
  const std::string mistake = arguments[1];
  if (mistake == "unmapped") munmap(page, 4096);
  if (mistake == "read-only") mprotect(page, 4096, PROT_READ);
  if (mistake == "freed") CHECK(cudaMalloc(&page, 4 << 20)), CHECK(cudaFree(page));
  sum<<<1, 64>>>(page, global, global);
  show("mistake", cudaDeviceSynchronize());
}
