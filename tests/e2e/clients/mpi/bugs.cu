// Mistakes that a program of three ranks can make. The argument chooses which.
#include <mpi.h>

#include <csignal>
#include <cstdio>
#include <sched.h>
#include <string>
#include <vector>

constexpr int n = 64;
const MPI_Comm world = MPI_COMM_WORLD;
MPI_Status* const ignore = MPI_STATUS_IGNORE;
int rank;

__global__ void fill(int* to, int count) {
  if (threadIdx.x < count) to[threadIdx.x] = threadIdx.x + 1; // @fill
}

__global__ void copy(int* to, const int* from) {
  to[threadIdx.x] = from[threadIdx.x]; // @copy
}

__global__ void decide(int* to, const int* from) {
  if (from[threadIdx.x] > 3) to[threadIdx.x] = 1; // @decide
}

__global__ void work(float* to, int passes) {
  float x = threadIdx.x;
  for (int i = 0; i < passes; ++i) x = x * 0.5f + 1;
  to[threadIdx.x] = x;
}

int* filled(int count, int room = n) {
  int* memory;
  cudaMalloc(&memory, room * sizeof(int));
  fill<<<1, n>>>(memory, count);
  cudaDeviceSynchronize();
  return memory;
}

void misuseBuffers() {
  int *whole = filled(n), *small = filled(n / 2, n / 2), *other = filled(n), *part = filled(n - 8),
      *empty = filled(0), *early = filled(n), *pinned, seen[n / 2] = {};
  cudaMallocHost(&pinned, n * sizeof(int));
  MPI_Request request;
  if (rank == 0) {
    MPI_Send(whole, n, MPI_INT, 1, 0, world);
    fill<<<1, n>>>(whole, n);
    MPI_Send(whole, n, MPI_INT, 2, 0, world); // @unwaited
    cudaDeviceSynchronize();
    MPI_Send(part, n, MPI_INT, 1, 0, world);                                 // @unwritten
    cudaMemcpy(other, seen, sizeof seen, cudaMemcpyHostToDevice);            // @upload
    MPI_Send(other, n / 2, MPI_INT, 2, 0, world);                            // @uploaded
    cudaMemcpyAsync(pinned, whole, n * sizeof(int), cudaMemcpyDeviceToHost); // @download
    MPI_Send(pinned, n, MPI_INT, 1, 0, world);                               // @staged
    cudaDeviceSynchronize();
  } else if (rank == 1) {
    MPI_Recv(small, n, MPI_INT, 0, 0, world, ignore); // @small
    cudaMemcpy(seen, small, sizeof seen, cudaMemcpyDeviceToHost);
    std::printf("what fits has arrived: %d\n", seen[n / 2 - 1]);
    MPI_Recv(other, n, MPI_INT, 0, 0, world, ignore);
    MPI_Irecv(early, n, MPI_INT, 0, 0, world, &request); // @freed
    cudaFree(early), early = nullptr;
    MPI_Wait(&request, ignore);
  } else {
    MPI_Irecv(whole, n, MPI_INT, 0, 0, world, &request); // @pending
    copy<<<1, n>>>(other, whole);
    cudaDeviceSynchronize();
    MPI_Wait(&request, ignore);
    MPI_Recv(empty, n, MPI_INT, 0, 0, world, ignore); // Only half arrives.
    decide<<<1, n>>>(other, empty);
    cudaDeviceSynchronize();
  }
  MPI_Allgather(other, n / 2, MPI_INT, whole, n / 2, MPI_INT, world); // @gather
  for (int* each : {whole, small, other, part, empty, early}) cudaFree(each);
  cudaFreeHost(pinned);
}

// Ranks 0 and 2 have a finding, and then wait for rank 1.
void die(const std::string& how) {
  int* memory = filled(rank == 1 ? 1 : n, n - 1);
  MPI_Barrier(world);
  if (rank == 1 && how == "kill") std::raise(SIGKILL);
  if (rank == 1 && how == "abort") MPI_Abort(world, 7);
  MPI_Recv(memory, 1, MPI_INT, 1, 0, world, ignore);
}

// Each works in turn, on what the one before it has sent.
void relay() {
  float* memory;
  cudaMalloc(&memory, n * sizeof(float));
  if (rank > 0) MPI_Recv(memory, n, MPI_FLOAT, MPI_ANY_SOURCE, 5, world, ignore);
  work<<<1, n>>>(memory, 20'000);
  cudaDeviceSynchronize();
  if (rank < 2) MPI_Send(memory, n, MPI_FLOAT, rank + 1, 5, world);
  MPI_Bcast(memory, n, MPI_FLOAT, 1, world);
  cudaFree(memory);
}

// No kernel reads what is uploaded, but MPI does.
void forward() {
  std::vector<int> values(1 << 20);
  const size_t bytes = values.size() * sizeof(int);
  int* memory;
  cudaMalloc(&memory, bytes);
  for (int round = 1; round <= 3; ++round) {
    values[0] = round;
    if (rank == 0) cudaMemcpy(memory, values.data(), bytes, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    MPI_Bcast(memory, values.size(), MPI_INT, 0, world);
  }
  cudaFree(memory);
}

void attach() {
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  int* memory = filled(n);
  std::printf("refused: %d\n", MPI_Buffer_attach(memory, n) == MPI_ERR_UNSUPPORTED_OPERATION);
  cudaFree(memory);
}

void countCores() {
  cudaFree(nullptr);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  std::printf("%d\n", CPU_COUNT(&cores));
}

int main(int, char** words) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(world, &rank);
  const std::string choice = words[1];
  if (choice == "buffers") misuseBuffers();
  if (choice == "kill" || choice == "abort") die(choice);
  if (choice == "relay") relay();
  if (choice == "forward") forward();
  if (choice == "attach") attach();
  if (choice == "cores") countCores();
  return MPI_Finalize();
}
