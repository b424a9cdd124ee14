// leaving WAY [ends]: leaves, in that way, while a kernel is running that never ends by itself.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__global__ void spin(volatile int* started) {
  *started = 1;
  while (*started != 0) {
  }
}

__global__ void store(int* word) { *word = 42; }

void startSpinning(bool ends) {
  int* started = nullptr;
  cudaStream_t stream = nullptr;
  cudaMallocHost(&started, sizeof *started);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  *started = 0;
  spin<<<1, 1, 0, stream>>>(started);
  while (*static_cast<volatile int*>(started) == 0) usleep(1000);
  if (ends)
    std::thread([started] { usleep(200000), *static_cast<volatile int*>(started) = 0; }).detach();
}

__device__ int ofLibrary;

/// For a library made of this file, which is closed as soon as this returns.
extern "C" int launchInLibrary() {
  int* word = nullptr;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&word), ofLibrary);
  for (int i = 0; i < 200; ++i) store<<<1, 1>>>(word);
  return cudaGetLastError();
}

void printStored() {
  int *word = nullptr, value = 0;
  cudaMalloc(&word, sizeof *word);
  store<<<1, 1>>>(word);
  cudaMemcpy(&value, word, sizeof value, cudaMemcpyDeviceToHost);
  cudaFree(word);
  std::printf("stored %d\n", value);
}

/// Other threads are inside the driver at every moment.
void startBusyThreads() {
  for (int i = 0; i < 3; ++i)
    std::thread([] {
      for (;;) {
        int* word = nullptr;
        if (cudaMallocAsync(&word, sizeof *word, cudaStreamPerThread) != cudaSuccess) pause();
        store<<<1, 1, 0, cudaStreamPerThread>>>(word);
        cudaFreeAsync(word, cudaStreamPerThread);
        cudaStreamSynchronize(cudaStreamPerThread);
      }
    }).detach();
}

void forkChildren(char* self) {
  std::thread([] {
    for (size_t bytes = 0;;) cudaGetSymbolSize(&bytes, ofLibrary); // It holds the runtime's lock.
  }).detach();
  for (int i = 0; i < 40; ++i) {
    if (fork() == 0) {
      alarm(300);
      if (i == 0) execl(self, self, "store", nullptr);
      if (i == 1) std::exit(cudaDeviceSynchronize() == cudaErrorInitializationError ? 0 : 1);
      std::exit(0);
    }
    int status = 0;
    wait(&status);
    if (status != 0) std::printf("child %d ended with %d\n", i, status);
  }
}

int main(int count, char** words) {
  const std::string way = words[1];
  if (way == "store") return printStored(), 0;
  startSpinning(count > 2);
  startBusyThreads();
  usleep(20000);
  if (way == "return") return 7;
  if (way == "exit") std::thread([] { std::exit(7); }).join();
  if (way == "_exit") _exit(7);
  if (way == "exec") execl(words[0], words[0], "store", nullptr);
  if (way == "fork") {
    forkChildren(words[0]);
    std::fflush(stdout);
    _exit(7);
  }
  std::puts("waiting");
  std::fflush(stdout);
  cudaDeviceSynchronize();
  for (;;) pause();
}
