// Programs whose streams race with each other or with the host. The first argument chooses one; a
// second makes it correct.
#include <cuda.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

constexpr int n = 256;
constexpr size_t bytes = n * sizeof(int);
bool fixed;
cudaStream_t a, b, blocking;
cudaEvent_t event;
int *data, *out, *pinned, *managed, host[n];
__managed__ int variable[n];

__global__ void produce(int* to) {
  to[threadIdx.x] = threadIdx.x; // @produce
}
__global__ void consume(const int* from, int* to) {
  to[threadIdx.x] = from[threadIdx.x] + 1; // @consume
}
__global__ void strided(char* to) { to[2 * threadIdx.x] = 1; }
__global__ void produceVariable() {
  variable[threadIdx.x] = 1; // @produceVariable
}
__global__ void produceThrough(int** to) {
  (*to)[threadIdx.x] = 1; // @produceThrough
}
__global__ void tally(int* count) { atomicAdd(count, 1); }
__global__ void publish(int* to, volatile int* flag) {
  *to = 42;
  __threadfence_system();
  *flag = 1;
}
__global__ void receive(const int* from, volatile int* flag, int* to) {
  while (*flag == 0) {
  }
  __threadfence_system();
  *to = *from;
}
__global__ void handshake(volatile int* flags) {
  flags[0] = 1;
  while (flags[1] == 0) {
  }
}
__global__ void stop() { __trap(); }
__global__ void scratch() {
  volatile int* mine = static_cast<int*>(malloc(64));
  int* plain = const_cast<int*>(mine);
  plain[1] = 1;
  mine[0] = 2;
  free(plain);
}

void expect(bool holds) {
  if (!holds) exit(3);
}

/// Holds a stream back, to choose which of two racing operations runs first.
std::atomic<bool> opened;
void closeGate(cudaStream_t stream) {
  cudaLaunchHostFunc(
      stream,
      [](void*) {
        while (!opened) usleep(100);
      },
      nullptr);
}

void order(cudaStream_t first, cudaStream_t second) {
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
}

/// Lets work finish without waiting for it.
void dawdle() { usleep(100'000); }

template <class Between> void pair(cudaStream_t first, cudaStream_t second, Between between) {
  produce<<<1, n, 0, first>>>(data);
  between();
  consume<<<1, n, 0, second>>>(data, out);
}

template <class Work> void inGraph(Work work) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
  work();
  expect(cudaStreamEndCapture(a, &graph) == cudaSuccess);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, a);
  cudaGraphLaunch(executable, blocking);
}

CUdeviceptr word(int* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

long peakKilobytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

#define CASE(name)                                                                                 \
  void name();                                                                                     \
  const bool name##Listed = cases.emplace(#name, name).second;                                     \
  void name()
std::map<std::string, void (*)()> cases;

// Between streams.

CASE(eventWait) {
  pair(a, b, [] { fixed ? order(a, b) : dawdle(); });
}
CASE(consumerRunsFirst) {
  cuStreamWaitValue32(a, word(pinned), 1, CU_STREAM_WAIT_VALUE_EQ);
  pair(a, b, [] {
    if (fixed) order(a, b);
  });
  dawdle();
  cuStreamWriteValue32(blocking, word(pinned), 1, 0);
}
CASE(eventRecordedTooSoon) {
  cudaEventRecord(event, a);
  pair(a, b, [] {
    if (fixed) cudaEventRecord(event, a);
    cudaStreamWaitEvent(b, event);
  });
}
CASE(query) {
  pair(a, b, [] {
    while (cudaStreamQuery(fixed ? a : b) != cudaSuccess) {
    }
  });
}
CASE(legacyBetween) {
  cudaStream_t other;
  cudaStreamCreate(&other);
  pair(blocking, other, [] {
    if (fixed) cudaMemset(out, 0, 4);
  });
}
CASE(perThread) {
  pair(cudaStreamPerThread, fixed ? cudaStreamLegacy : blocking, [] {});
}
CASE(destroyedStream) {
  cudaStream_t brief, next;
  cudaStreamCreate(&brief);
  pair(brief, fixed ? cudaStreamLegacy : blocking, [&] {
    cudaStreamDestroy(brief);
    dawdle();
    cudaStreamCreate(&next);
  });
}
CASE(freeWaits) {
  pair(a, b, [] {
    void* spare = nullptr;
    if (fixed) cudaMalloc(&spare, 4);
    cudaFree(spare);
  });
}
CASE(otherThreadWaits) {
  pair(a, b, [] { std::thread([] { cudaStreamSynchronize(fixed ? a : b); }).join(); });
}
CASE(waitValue) {
  cudaMemset(out, 0, bytes);
  cudaDeviceSynchronize();
  int* flag = out + n - 1;
  cuStreamWaitValue32(b, word(flag), 1, CU_STREAM_WAIT_VALUE_EQ);
  consume<<<1, 8, 0, b>>>(data, out);
  if (!fixed) cuStreamWriteValue32(a, word(flag), 1, 0);
  if (!fixed) dawdle();
  produce<<<1, n, 0, a>>>(data);
  if (fixed) cuStreamWriteValue32(a, word(flag), 1, 0);
}
CASE(graphEdge) {
  inGraph([] {
    order(a, b);
    pair(a, b, [] {
      if (fixed) order(a, b);
    });
    order(b, a);
  });
}
CASE(graphRecordsEvent) {
  inGraph([] {
    if (!fixed) cudaEventRecordWithFlags(event, a, cudaEventRecordExternal);
    produce<<<1, n, 0, a>>>(data);
    if (fixed) cudaEventRecordWithFlags(event, a, cudaEventRecordExternal);
  });
  cudaStreamWaitEvent(b, event);
  consume<<<1, n, 0, b>>>(data, out);
}
CASE(interprocessEvent) {
  cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming);
  pair(a, b, [] { order(fixed ? a : blocking, b); });
}
CASE(otherContext) {
  produce<<<1, n, 0, a>>>(managed);
  if (fixed) cudaEventRecord(event, a);
  CUcontext context;
  expect(cuCtxCreate(&context, nullptr, 0, 0) == CUDA_SUCCESS);
  cudaStreamWaitEvent(nullptr, event);
  consume<<<1, n>>>(managed, pinned);
  expect(cuCtxDestroy(context) == CUDA_SUCCESS);
}
CASE(copyBack) {
  produce<<<1, n, 0, fixed ? blocking : a>>>(data);
  cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost); // @copyBack
}
CASE(memsetReturnsEarly) {
  cudaMemset(data, 0, bytes); // @memset
  produce<<<1, n, 0, fixed ? blocking : a>>>(data);
}
CASE(pageableUpload) {
  cudaMemcpy(data, fixed ? pinned : host, bytes, cudaMemcpyHostToDevice); // @upload
  consume<<<1, n, 0, a>>>(data, out);
}
CASE(columns) {
  cudaMemset2DAsync(data, 100, 1, 30, 10, a);                                       // @left
  cudaMemset2DAsync(reinterpret_cast<char*>(data) + 29 + fixed, 100, 2, 70, 10, b); // @right
}
CASE(unorderedFree) {
  int* brief;
  cudaMallocAsync(&brief, bytes, a);
  order(a, b);
  produce<<<1, n, 0, b>>>(brief);
  fixed ? order(b, a) : dawdle();
  cudaFreeAsync(brief, a); // @freeAsync
}
CASE(freeOfPoolMemory) {
  int* brief;
  cudaMallocAsync(&brief, bytes, a);
  produce<<<1, n, 0, a>>>(brief);
  if (fixed) cudaStreamSynchronize(a);
  cudaFree(brief); // @freeNow
}
CASE(beforeAllocation) {
  int* brief;
  cudaMallocAsync(&brief, bytes, a); // @mallocAsync
  if (fixed) order(a, b);
  produce<<<1, n, 0, b>>>(brief);
  cudaStreamSynchronize(a);
  cudaFreeAsync(brief, b);
}

// Between the host and the device.

CASE(readAfterEnd) {
  produce<<<1, n, 0, a>>>(managed);
  dawdle();
  cudaStreamSynchronize(fixed ? a : b);
  host[0] = managed[7]; // @readAfterEnd
}
CASE(readBeforeStart) {
  produce<<<1, n>>>(out);
  if (fixed) host[0] = managed[7];
  for (int i = 0; i < 200; ++i) consume<<<1, n>>>(out, data);
  produce<<<1, n>>>(managed);
  if (!fixed) host[0] = managed[7]; // @readBeforeStart
}
CASE(managedVariable) {
  produceVariable<<<1, n>>>();
  if (fixed) cudaDeviceSynchronize();
  host[0] = variable[3]; // @managedVariable
}
CASE(throughPointer) {
  auto table = reinterpret_cast<int**>(pinned);
  *table = managed;
  produceThrough<<<1, n>>>(table);
  if (fixed) cudaDeviceSynchronize();
  host[0] = managed[3]; // @throughPointer
}
CASE(sharedPage) {
  cudaMemcpyAsync(data, pinned, bytes / 2, cudaMemcpyHostToDevice, a); // @stage
  for (int i = 0; i < n; ++i) host[i] = pinned[i];
  for (int i = n - 1; i >= n / 2 - !fixed; --i) pinned[i] = i; // @sharedPage
}
CASE(downloadedWord) {
  cudaMemcpyAsync(pinned, data, 4, cudaMemcpyDeviceToHost, a); // @download
  if (fixed) cudaEventRecord(event, a), cudaEventSynchronize(event);
  host[0] = *pinned; // @downloadedWord
}
CASE(libraryCopy) {
  volatile size_t length = bytes / 2 + !fixed;
  produce<<<1, n / 2, 0, a>>>(managed + n / 2);
  memcpy(host, managed, length); // @libraryCopy
}
CASE(systemCall) {
  FILE* file = tmpfile();
  setvbuf(file, nullptr, _IONBF, 0);
  produce<<<1, n / 2, 0, a>>>(pinned);
  expect(fwrite(pinned + n / 2, 1, bytes / 2, file) == bytes / 2);
  rewind(file);
  expect(read(fileno(file), pinned + n / 2 - !fixed, 64) == 64); // @systemCall
}
CASE(hostFunction) {
  produce<<<1, n, 0, a>>>(managed);
  cudaLaunchHostFunc(fixed ? a : b, [](void*) { host[0] = managed[1]; }, nullptr); // @hostFunction
}

// These are correct.

// What _FORTIFY_SOURCE calls.
extern "C" ssize_t __recvfrom_chk(int, void*, size_t, size_t, int, sockaddr*, socklen_t*);
extern "C" size_t __fread_unlocked_chk(void*, size_t, size_t, size_t, FILE*);

CASE(rarerSystemCalls) {
  FILE* file = tmpfile();
  setvbuf(file, nullptr, _IONBF, 0);
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  produce<<<1, n / 2, 0, a>>>(pinned);
  const iovec part{pinned + n / 2, 64};
  expect(pwritev2(fileno(file), &part, 1, 0, 0) == 64);
  expect(pwritev64v2(fileno(file), &part, 1, 0, 0) == 64);
  expect(preadv2(fileno(file), &part, 1, 0, 0) == 64);
  expect(preadv64v2(fileno(file), &part, 1, 0, 0) == 64);
  expect(__fread_unlocked_chk(part.iov_base, 64, 1, 64, file) == 64);
  expect(send(ends[0], part.iov_base, 64, 0) == 64);
  expect(__recvfrom_chk(ends[1], part.iov_base, 64, 64, 0, nullptr, nullptr) == 64);
}
CASE(batchesOfMessages) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  int* idle = pinned + n / 2;
  idle[0] = 7, idle[1] = 8, idle[2] = 9;
  produce<<<1, n / 2, 0, a>>>(pinned);
  int own = 0;
  iovec parts[] = {{idle, 4}, {idle + 1, 8}, {&own, 4}, {idle + 4, 64}};
  mmsghdr batch[4] = {};
  for (int i = 0; i < 4; ++i) batch[i].msg_hdr = {.msg_iov = &parts[i], .msg_iovlen = 1};
  expect(sendmmsg(ends[0], batch, 2, 0) == 2);
  expect(recvmmsg(ends[1], batch + 2, 2, MSG_DONTWAIT, nullptr) == 2);
  expect(batch[1].msg_len == 8 && batch[3].msg_len == 8 && batch[3].msg_hdr.msg_iov == &parts[3]);
  expect(own == 7 && idle[4] == 8 && idle[5] == 9);
}
CASE(alternateBytes) {
  strided<<<1, n, 0, a>>>(reinterpret_cast<char*>(managed));
  strided<<<1, n / 2, 0, b>>>(reinterpret_cast<char*>(managed) + 1);
  for (int i = n + 1; i < 2 * n; i += 2) reinterpret_cast<volatile char*>(managed)[i] = 2;
}
CASE(atomicsInTwoStreams) {
  tally<<<1, n, 0, a>>>(data);
  tally<<<1, n, 0, b>>>(data);
}
CASE(kernelsPassFlag) {
  receive<<<1, 1, 0, b>>>(data + 1, data, out);
  publish<<<1, 1, 0, a>>>(data + 1, data);
}
CASE(stringBeside) {
  char* text = reinterpret_cast<char*>(managed + 5);
  strcpy(text, "short");
  produce<<<1, 5, 0, a>>>(managed);
  produce<<<1, 64, 0, a>>>(managed + 7);
  expect(strlen(*static_cast<char* volatile*>(&text)) == 5);
}
CASE(hostPolls) {
  publish<<<1, 1, 0, a>>>(managed, pinned);
  while (*static_cast<volatile int*>(pinned) == 0) {
  }
  expect(*static_cast<volatile int*>(managed) == 42);
}
CASE(kernelPolls) {
  receive<<<1, 1, 0, a>>>(managed, pinned, out);
  consume<<<1, n, 0, a>>>(managed, out);
  *static_cast<volatile int*>(managed) = 42;
  *static_cast<volatile int*>(pinned) = 1;
}
CASE(flagCoversEarlierWork) {
  produce<<<1, n, 0, a>>>(managed);
  handshake<<<1, 1, 0, a>>>(pinned);
  while (*static_cast<volatile int*>(pinned) == 0) {
  }
  expect(managed[9] == 9);
  static_cast<volatile int*>(pinned)[1] = 1;
}
CASE(copySetsFlag) {
  receive<<<1, 1, 0, a>>>(data + 64, data, out);
  cudaMemsetAsync(data + 64, 1, 256, b);
  cudaMemsetAsync(data, 1, 4, b);
}
CASE(hostFunctionSignals) {
  produce<<<1, n, 0, a>>>(managed);
  cudaLaunchHostFunc(a, [](void*) { opened = true; }, nullptr);
  while (!opened) usleep(100);
  expect(managed[9] == 9);
}
CASE(hostFunctionWaits) {
  closeGate(a);
  cudaMemcpyAsync(data, pinned, bytes, cudaMemcpyHostToDevice, a);
  pinned[3] = 1;
  opened = true;
}
CASE(attached) {
  int* other;
  cudaMallocManaged(&other, bytes, cudaMemAttachHost);
  cudaStreamAttachMemAsync(a, managed);
  produce<<<1, n, 0, a>>>(managed);
  for (int i = 0; i < n; ++i) other[i] = i;
  cudaFree(other);
}
CASE(heapInTwoStreams) {
  scratch<<<1, 1, 0, a>>>();
  dawdle();
  scratch<<<1, 1, 0, b>>>();
}
CASE(faultEndsTheOrder) {
  produce<<<1, n, 0, a>>>(managed);
  stop<<<1, 1, 0, a>>>();
  dawdle();
  expect(cudaDeviceSynchronize() != cudaSuccess);
  exit(managed[9] != 9);
}
CASE(forked) {
  produce<<<1, n, 0, a>>>(managed);
  if (fork() == 0) _exit(*static_cast<volatile int*>(managed + 9) < 0);
  int status = 1;
  wait(&status);
  expect(status == 0);
}
CASE(busyBeside) {
  int* large;
  constexpr int count = 1 << 20;
  cudaMallocManaged(&large, count * sizeof(int));
  closeGate(a);
  produce<<<1, n, 0, a>>>(large);
  for (int i = n; i < count; ++i) static_cast<volatile int*>(large)[i] = i;
  opened = true;
  cudaFree(large);
}
CASE(manyLaunches) {
  long early = 0;
  for (int i = 0; i < 100'000; ++i) {
    produce<<<1, 1, 0, i % 2 ? a : b>>>(data + i % n);
    if (i == 30'000) early = peakKilobytes();
  }
  printf("%ld\n", peakKilobytes() - early);
}

int main(int count, char** arguments) {
  fixed = count > 2;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking); // @a
  cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  cudaStreamCreate(&blocking);
  cudaEventCreate(&event);
  cudaMalloc(&data, bytes); // @data
  cudaMalloc(&out, bytes);
  cudaMallocHost(&pinned, bytes);
  cudaMallocManaged(&managed, bytes);
  for (int* each : {data, out, pinned, managed}) cudaMemset(each, 0, bytes);
  cudaDeviceSynchronize();
  cases.at(arguments[1])();
  expect(cudaDeviceSynchronize() == cudaSuccess);
  cudaDeviceReset();
}
