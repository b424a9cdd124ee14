// Matrix products through cuBLAS, in streams and graphs. The argument picks a case.
#include <atomic>
#include <cstdio>
#include <cublas_v2.h>
#include <dlfcn.h>
#include <map>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>
#include <vector>
#include <xmmintrin.h>

cublasHandle_t handle;
cudaStream_t stream;

// Each element of the square of an n x n matrix is n times the square of its own.
template <class T> struct Square {
  explicit Square(int side, T value = 1) : n(side) {
    const std::vector<T> values(n * n, value);
    cudaMalloc(&a, n * n * sizeof(T));
    cudaMallocManaged(&c, n * n * sizeof(T));
    cudaMemcpy(a, values.data(), n * n * sizeof(T), cudaMemcpyHostToDevice);
    cudaMemset(c, 0, n * n * sizeof(T));
  }

  cublasStatus_t add(T times = 1) const {
    const auto gemm = [&](auto call) {
      const T one = 1;
      return call(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &times, a, n, a, n, &one, c, n);
    };
    if constexpr (sizeof(T) == sizeof(float))
      return gemm(cublasSgemm);
    else
      return gemm(cublasDgemm);
  }

  void print() const {
    cudaDeviceSynchronize();
    std::printf("%g\n", c[n * n - 1]);
  }

  int n;
  T *a, *c;
};

template <class Calls> cudaGraph_t capture(Calls calls) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  calls();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

void behindHostFunction() {
  const Square<float> square(8);
  cudaDeviceSynchronize();
  static std::atomic<bool> released = false;
  cudaLaunchHostFunc(
      stream,
      [](void*) {
        while (!released) {
        }
      },
      nullptr);
  square.add();
  std::printf("%g\n", square.c[0]);
  released = true;
  square.print();
}

void inGraph() {
  const Square<float> square(8);
  cudaGraph_t graph = capture([&] { square.add(); });
  square.print();

  cudaGraphNode_t node;
  size_t nodes = 1;
  cudaGraphNodeType type;
  cudaKernelNodeParams parameters;
  cudaGraphGetNodes(graph, &node, &nodes);
  cudaGraphNodeGetType(node, &type);
  std::printf("%d %s\n", type == cudaGraphNodeTypeKernel,
              cudaGetErrorName(cudaGraphKernelNodeGetParams(node, &parameters)));

  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, stream);
  square.print();

  cudaGraphExecUpdateResultInfo update;
  cudaGraphExecUpdate(executable, capture([&] { square.add(100); }), &update);
  cublasDestroy(handle);
  cudaGraphLaunch(executable, stream);
  square.print();
}

void waitsInCapture() {
  const Square<float> square(8);
  cublasStatus_t status;
  float sum;
  const bool captured = capture([&] { status = cublasSasum(handle, 8, square.a, 1, &sum); });
  std::printf("%s %d\n", cublasGetStatusName(status), captured);
}

// As in a program that is built with -ffast-math.
void flushingHost() {
  _mm_setcsr(_mm_getcsr() | 0x8040);
  const Square<double> square(256, 0x1p-520);
  square.add();
  cudaDeviceSynchronize();
  _mm_setcsr(_mm_getcsr() & ~0x8040);
  int exact = 0;
  for (int i = 0; i < 256 * 256; ++i) exact += square.c[i] == 0x1p-1032;
  std::printf("%d\n", exact);
}

void symbols() {
  const auto show = [] {
    int mapped = 0;
    FILE* maps = std::fopen("/proc/self/maps", "r");
    for (char line[4096]; std::fgets(line, sizeof line, maps);)
      mapped |= std::string(line).find("libheddle-blas") != std::string::npos;
    std::printf("%d %d\n", mapped,
                dlsym(RTLD_DEFAULT, "cblas_sgemm") || dlsym(RTLD_DEFAULT, "sgemm_"));
  };
  show();
  Square<float>(256).add();
  cudaDeviceSynchronize();
  show();
}

void unawaited() {
  const Square<float> square(1024);
  for (int i = 0; i < 20; ++i) square.add();
  for (volatile float* result = square.c; *result == 0;) {
  }
}

void forks() {
  const Square<float> square(512);
  for (int round = 0; round < 30; ++round) {
    for (int i = 0; i < 4; ++i) square.add();
    usleep(2000);
    if (fork() == 0) _exit(0);
    wait(nullptr);
  }
  square.print();
}

void inManyStreams() {
  std::vector<Square<double>> squares;
  for (int i = 0; i < 4; ++i) squares.emplace_back(256, i);
  for (const Square<double>& square : squares) {
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    for (int i = 0; i < 10; ++i) square.add();
  }
  for (const Square<double>& square : squares) square.print();
}

// OpenBLAS reads beyond x if the number of rows is twice an odd one.
void atTheEndOfMemory() {
  constexpr int n = 6, count = 1 << 18;
  cuDoubleComplex *all, one{1, 0};
  cudaMallocManaged(&all, count * sizeof one);
  std::fill_n(all, count, one);
  cublasZgemv(handle, CUBLAS_OP_N, n, n, &one, all + n, n, all + count - n, 1, &one, all, 1);
  cudaDeviceSynchronize();
  std::printf("%g\n", all[n - 1].x);
}

// The strides lead from one allocation to another, over one that has been freed.
void scatteredBatch() {
  constexpr int n = 8;
  const Square<float> first(n, 2);
  void* between;
  cudaMalloc(&between, 64 << 20);
  const Square<float> second(n, 3);
  cudaFree(between);
  const float one = 1;
  cudaDeviceSynchronize();
  for (const auto [from, to] : {std::pair(&first, &second), std::pair(&second, &first)})
    cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, from->a, n,
                              to->a - from->a, from->a, n, to->a - from->a, &one, from->c, n,
                              to->c - from->c, 2);
  const cudaError_t error = cudaDeviceSynchronize();
  std::printf("%s %g %g\n", cudaGetErrorName(error), first.c[n * n - 1], second.c[n * n - 1]);
  for (float* each : {first.a, first.c, second.a, second.c}) cudaFree(each);
}

void timed() {
  Square<float>(1024).add();
  Square<double>(8).add();
  cudaDeviceSynchronize();
}

int main(int, char** words) {
  const std::map<std::string, void (*)()> cases = {{"behindHostFunction", behindHostFunction},
                                                   {"inGraph", inGraph},
                                                   {"waitsInCapture", waitsInCapture},
                                                   {"flushingHost", flushingHost},
                                                   {"symbols", symbols},
                                                   {"unawaited", unawaited},
                                                   {"forks", forks},
                                                   {"inManyStreams", inManyStreams},
                                                   {"atTheEndOfMemory", atTheEndOfMemory},
                                                   {"scatteredBatch", scatteredBatch},
                                                   {"timed", timed}};
  cublasCreate(&handle);
  cudaStreamCreate(&stream);
  cublasSetStream(handle, stream);
  cases.at(words[1])();
}
