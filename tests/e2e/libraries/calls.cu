// Library calls that are wrong in ways that any can be. The first argument picks a case, and a
// second makes it correct. A comment marks the line that a finding must name.
#include "../check/kernel_cases.h"

#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <cusparse.h>

constexpr int n = 64, size = n * n;
constexpr float one = 1, zero = 0;
using Matrix = Buffer<float>;

cublasHandle_t handle;

void multiply(const float* a, const float* b, float* c, const float& beta = zero) {
  constexpr cublasOperation_t plain = CUBLAS_OP_N;
  cublasSgemm(handle, plain, plain, n, n, n, &one, a, n, b, n, &beta, c, n); // @multiply
}

cudaStream_t useOwnStream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasSetStream(handle, stream);
  cudaDeviceSynchronize();
  return stream;
}

__global__ void fill(float* to, float value) { to[blockIdx.x * n + threadIdx.x] = value; }
__global__ void copy(float* to, const float* from) {
  to[blockIdx.x * n + threadIdx.x] = from[blockIdx.x * n + threadIdx.x];
}

template <bool fixed> void smallResult() {
  const Matrix a(size), c(fixed ? size : size - 1, Matrix::Garbage);
  multiply(a, a, c);
  c.copyToHost();
}

template <bool fixed> void smallInput() {
  const Matrix a(size), b(fixed ? size : size / sizeof(float)), c(size, Matrix::Garbage);
  multiply(a, b, c);
  c.copyToHost();
}

template <bool fixed> void freedInput() {
  const Matrix a(size), c(size);
  const float* stale = Matrix(size);
  multiply(a, fixed ? a : stale, c);
}

template <bool fixed> void hostInput() {
  const Matrix a(size), c(size);
  const std::vector<float> b(size);
  multiply(a, fixed ? a : b.data(), c);
}

template <bool fixed> void nullInput() {
  const Matrix a(size), c(size);
  multiply(a, fixed ? static_cast<float*>(a) : nullptr, c);
}

template <bool fixed> void pointersOnHost() {
  const Matrix a(size), c(size);
  float* const onHost[] = {a, c};
  const Buffer<float*> both(2);
  cudaMemcpy(both, onHost, sizeof onHost, cudaMemcpyHostToDevice);
  const auto b = fixed ? static_cast<float**>(both) : onHost;
  constexpr cublasOperation_t op = CUBLAS_OP_N;
  cublasSgemmBatched(handle, op, op, n, n, n, &one, both, n, b, n, &zero, both + 1, n, 1); // @batch
  cudaDeviceSynchronize();
}

// The stride leads to the start of a neighbour, which is meant, or into its middle.
template <bool fixed> void strideIntoNeighbour() {
  const Matrix a(size), neighbour(2 * size), c(2 * size);
  const long long step = static_cast<float*>(neighbour) - static_cast<float*>(a) + (fixed ? 0 : n);
  constexpr cublasOperation_t op = CUBLAS_OP_N;
  const auto call = cublasSgemmStridedBatched;
  call(handle, op, op, n, n, n, &one, a, n, step, a, n, 0, &zero, c, n, size, 2); // @stride
  cudaDeviceSynchronize();
}

template <bool fixed> void scalarsOnHost() {
  const Matrix a(size), c(size);
  cublasSetPointerMode(handle, fixed ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE);
  multiply(a, a, c);
}

template <bool fixed> void misalignedInput() {
  const Buffer<char> bytes(2 * size * sizeof(float));
  const Matrix a(size), c(size);
  multiply(a, reinterpret_cast<float*>(bytes + (fixed ? 4 : 2)), c);
}

template <bool fixed> void unwrittenInput() {
  const Matrix a(size, Matrix::Garbage), b(size), c(size);
  fill<<<fixed ? n : n - 1, n>>>(a, 1);
  multiply(a, b, c);
}

template <bool fixed> void addsToUnwritten() {
  const Matrix a(size), c(size, Matrix::Garbage);
  multiply(a, a, c, fixed ? zero : one);
  c.copyToHost();
}

template <bool fixed> void copiedGarbage() {
  const Matrix source(size, fixed ? Matrix::Zeros : Matrix::Garbage), a(size), c(size);
  copy<<<n, n>>>(a, source);
  multiply(a, a, c);
}

template <bool fixed> void resultTooSoon() {
  const Matrix a(size), c(size);
  cudaStream_t stream = useOwnStream();
  multiply(a, a, c);
  if (fixed) cudaStreamSynchronize(stream);
  c.copyToHost();
}

template <bool fixed> void inputTooSoon() {
  const Matrix a(size), c(size);
  cudaStream_t stream = useOwnStream();
  fill<<<n, n, 0, fixed ? stream : nullptr>>>(a, 1);
  multiply(a, a, c);
}

template <bool fixed> void hostReadsTooSoon() {
  const Matrix a(size);
  float* c;
  cudaMallocManaged(&c, size * sizeof(float));
  multiply(a, a, c);
  if (fixed) cudaDeviceSynchronize();
  std::printf("%g\n", c[0]);
  cudaFree(c);
}

template <bool fixed> void smallInGraph() {
  const Matrix a(size), c(fixed ? size : size - 1);
  cudaStream_t stream = useOwnStream();
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  multiply(a, a, c);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
}

// Two streams share a matrix by its upper and lower rows, which interleave in memory.
template <bool fixed> void sharedRows() {
  const Matrix a(size), c(size);
  useOwnStream();
  cudaMemset2DAsync(c + (fixed ? n / 2 : n / 2 - 1), n * sizeof(float), 0, n / 2 * sizeof(float),
                    n);
  constexpr cublasOperation_t plain = CUBLAS_OP_N;
  cublasSgemm(handle, plain, plain, n / 2, n, n, &one, a, n, a, n, &zero, c, n); // @rows
}

// The matrix has one entry, and only the first element of x has been written.
void multiplySparse(int column) {
  const Buffer<int> rows(1), columns(1);
  const Matrix values(1), x(n, Matrix::Garbage), y(1);
  cudaMemcpy(columns, &column, sizeof column, cudaMemcpyHostToDevice);
  cudaMemset(x, 0, sizeof(float));
  cusparseHandle_t sparse;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t from, to;
  cusparseCreate(&sparse);
  cusparseCreateCoo(&a, 1, n, 1, rows, columns, values, CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseCreateDnVec(&from, n, x, CUDA_R_32F);
  cusparseCreateDnVec(&to, 1, y, CUDA_R_32F);
  const auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const auto any = CUSPARSE_SPMV_ALG_DEFAULT;
  cusparseSpMV(sparse, plain, &one, a, from, &zero, to, CUDA_R_32F, any, nullptr); // @sparse
}

template <bool fixed> void picksUnwritten() { multiplySparse(fixed ? 0 : 5); }
template <bool fixed> void wildIndex() { multiplySparse(fixed ? 0 : n); }

int main(int count, char** words) {
  cublasCreate(&handle);
  return runCase(count, words,
                 {CASE(smallResult), CASE(smallInput), CASE(freedInput), CASE(hostInput),
                  CASE(nullInput), CASE(scalarsOnHost), CASE(misalignedInput), CASE(unwrittenInput),
                  CASE(addsToUnwritten), CASE(copiedGarbage), CASE(resultTooSoon),
                  CASE(inputTooSoon), CASE(hostReadsTooSoon), CASE(smallInGraph), CASE(sharedRows),
                  CASE(pointersOnHost), CASE(picksUnwritten), CASE(wildIndex),
                  CASE(strideIntoNeighbour)});
}
