// Gives device memory to each kind of MPI call, in buffers that are just large enough and are
// unwritten before they receive. A kernel then compares them with the host's result of the call.
#include <mpi.h>

#include <mpi-ext.h>

#include <cstdio>
#include <functional>
#include <utility>
#include <vector>

constexpr int n = 6;
const MPI_Comm world = MPI_COMM_WORLD;
int rank, ranks, next, previous, cases = 0;
__managed__ int wrong = 0;

__global__ void compare(const int* actual, const int* expected, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    if (expected[i] >= 0 && actual[i] != expected[i]) atomicAdd(&wrong, 1);
}

int* onDevice(size_t count, const int* values = nullptr) {
  int* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(int));
  if (values) cudaMemcpy(memory, values, count * sizeof(int), cudaMemcpyHostToDevice);
  return memory;
}

/// With `inPlace`, the second buffer starts with values too.
void test(const char* name, int outCount, int inCount,
          const std::function<void(int* out, int* in)>& call, bool inPlace = false) {
  std::vector<int> out(outCount), in(inCount, -1);
  for (int i = 0; i < outCount; ++i) out[i] = 1000 * rank + i;
  for (int i = 0; inPlace && i < inCount; ++i) in[i] = 100 * rank + i;
  int *deviceOut = onDevice(outCount, out.data()),
      *deviceIn = onDevice(inCount, inPlace ? in.data() : nullptr);
  cudaDeviceSynchronize();
  call(out.data(), in.data());
  call(deviceOut, deviceIn);
  int* expected = onDevice(inCount, in.data());
  compare<<<1, 32>>>(deviceIn, expected, inCount);
  if (cudaDeviceSynchronize() != cudaSuccess || wrong != 0) std::printf("%s is wrong\n", name);
  wrong = 0;
  ++cases;
  for (int* each : {deviceOut, deviceIn, expected}) cudaFree(each);
}

#define TEST(outCount, inCount, ...)                                                               \
  test(#__VA_ARGS__, outCount, inCount, [&](int* out, int* in) { __VA_ARGS__; })
#define IN_PLACE(count, ...) test(#__VA_ARGS__, 1, count, [&](int*, int* in) { __VA_ARGS__; }, true)

void testMessages() {
  MPI_Request r[2];
  MPI_Status* const ignore = MPI_STATUS_IGNORE;
  const auto post = [&](int* out, int* in, int count = n, MPI_Datatype type = MPI_INT) {
    MPI_Irecv(in, count, type, MPI_ANY_SOURCE, cases, world, &r[0]);
    MPI_Issend(out, count, type, next, cases, world, &r[1]);
  };
  int done, index, indices[2];
  TEST(n, n, post(out, in), MPI_Wait(&r[1], ignore), MPI_Wait(&r[0], ignore));
  TEST(1 << 18, 1 << 18, post(out, in, 1 << 18), MPI_Waitall(2, r, ignore));
  TEST(n, n, post(out, in); do MPI_Waitany(2, r, &index, ignore); while (index >= 0));
  TEST(n, n, post(out, in); do MPI_Waitsome(2, r, &done, indices, ignore); while (done >= 0));
  TEST(n, n, post(out, in); do MPI_Testall(2, r, &done, ignore); while (!done));
  TEST(n, n, post(out, in); do MPI_Testany(2, r, &index, &done, ignore);
       while (!done || index >= 0));
  TEST(n, n, post(out, in); do MPI_Testsome(2, r, &done, indices, ignore); while (done >= 0));
  TEST(n, n, post(out, in); for (auto& each : r) do MPI_Test(&each, &done, ignore); while (!done));
  TEST(n, n, MPI_Sendrecv(out, n, MPI_INT, next, 0, in, n, MPI_INT, previous, 0, world, ignore));
  IN_PLACE(n, MPI_Sendrecv_replace(in, n, MPI_INT, next, 0, previous, 0, world, ignore));
  TEST(n, n, MPI_Send_init(out, n, MPI_INT, next, 0, world, &r[0]),
       MPI_Recv_init(in, n, MPI_INT, previous, 0, world, &r[1]);
       for (int i = 0; i < 3; ++i) MPI_Startall(2, r), MPI_Waitall(2, r, ignore);
       MPI_Request_free(&r[0]), MPI_Request_free(&r[1]));
  MPI_Message message;
  TEST(n, n, MPI_Isend(out, n, MPI_INT, next, 0, world, r), MPI_Request_free(r),
       MPI_Mprobe(previous, 0, world, &message, ignore),
       MPI_Mrecv(in, n, MPI_INT, &message, ignore), MPI_Barrier(world));
  TEST(1, 1, MPI_Send(out, n, MPI_INT, MPI_PROC_NULL, 0, world),
       MPI_Recv(in, n, MPI_INT, MPI_PROC_NULL, 0, world, ignore));

  // A column is received while the next one is.
  MPI_Datatype column;
  MPI_Type_vector(n, 1, 2, MPI_INT, &column), MPI_Type_commit(&column);
  TEST(2 * n, 2 * n, post(out, in, 1, column),
       MPI_Sendrecv(out + 1, 1, column, next, 999, in + 1, 1, column, previous, 999, world, ignore),
       MPI_Waitall(2, r, ignore));
  TEST(2 * n, n, index = 0, MPI_Pack(out, 1, column, in, n * sizeof(int), &index, world));
  TEST(n, 2 * n - 1, index = 0, MPI_Unpack(out, n * sizeof(int), &index, in, 1, column, world));
  MPI_Type_free(&column);
  MPI_Aint address;
  TEST(n, n, MPI_Get_address(in, &address), index = n,
       MPI_Type_create_hindexed(1, &index, &address, MPI_INT, &column), MPI_Type_commit(&column),
       MPI_Sendrecv(out, n, MPI_INT, next, 0, MPI_BOTTOM, 1, column, previous, 0, world, ignore),
       MPI_Type_free(&column));
}

// Once MPI has seen a buffer, a memset of it needs no wait.
void testMemset() {
  constexpr int count = 1 << 20;
  bool onHost = true;
  TEST(count, 1, {
    MPI_Sendrecv(out, 1, MPI_INT, next, 0, in, 1, MPI_INT, previous, 0, world, nullptr);
    if (std::exchange(onHost, false))
      out[count - 1] = 0x01010101;
    else
      cudaMemset(out, 1, count * sizeof(int));
    MPI_Sendrecv(out + count - 1, 1, MPI_INT, next, 0, in, 1, MPI_INT, previous, 0, world, nullptr);
  });
}

void testCollectives() {
  const int all = n * ranks, root = 1, atRoot = rank == root ? all : 1;
  std::vector<int> sizes(ranks), starts(ranks), byteStarts(ranks), ones(ranks, 1), places(ranks);
  int sum = 0;
  for (int i = 0; i < ranks; sum += sizes[i++])
    sizes[i] = i + 1, starts[i] = sum, places[i] = i, byteStarts[i] = i * sizeof(int);
  const std::vector<MPI_Datatype> types(ranks, MPI_INT);
  const int own = sizes[rank], *counts = sizes.data(), *offsets = starts.data();
  MPI_Request r;

  TEST(n, n, MPI_Bcast(rank == root ? out : in, n, MPI_INT, root, world));
  TEST(n, atRoot, MPI_Gather(out, n, MPI_INT, in, n, MPI_INT, root, world));
  TEST(own, sum, MPI_Gatherv(out, own, MPI_INT, in, counts, offsets, MPI_INT, root, world));
  TEST(atRoot, n, MPI_Scatter(out, n, MPI_INT, in, n, MPI_INT, root, world));
  TEST(sum, own, MPI_Scatterv(out, counts, offsets, MPI_INT, in, own, MPI_INT, root, world));
  TEST(n, all, MPI_Allgather(out, n, MPI_INT, in, n, MPI_INT, world));
  IN_PLACE(all, MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, n, MPI_INT, world));
  TEST(own, sum, MPI_Allgatherv(out, own, MPI_INT, in, counts, offsets, MPI_INT, world));
  TEST(all, all, MPI_Alltoall(out, n, MPI_INT, in, n, MPI_INT, world));
  IN_PLACE(ranks, MPI_Alltoallv(MPI_IN_PLACE, nullptr, nullptr, MPI_DATATYPE_NULL, in, ones.data(),
                                places.data(), MPI_INT, world));
  TEST(ranks, ranks,
       MPI_Alltoallw(out, ones.data(), byteStarts.data(), types.data(), in, ones.data(),
                     byteStarts.data(), types.data(), world));
  TEST(n, rank == root ? n : 1, MPI_Reduce(out, in, n, MPI_INT, MPI_SUM, root, world));
  TEST(n, n, MPI_Allreduce(out, in, n, MPI_INT, MPI_SUM, world));
  IN_PLACE(n, MPI_Allreduce(MPI_IN_PLACE, in, n, MPI_INT, MPI_MAX, world));
  TEST(sum, own, MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, world));
  TEST(all, n, MPI_Reduce_scatter_block(out, in, n, MPI_INT, MPI_SUM, world));
  TEST(n, n, MPI_Scan(out, in, n, MPI_INT, MPI_SUM, world));
  TEST(n, n, MPI_Exscan(out, in, n, MPI_INT, MPI_SUM, world));
  TEST(n, n, MPI_Iallreduce(out, in, n, MPI_INT, MPI_SUM, world, &r), MPI_Wait(&r, nullptr));
  TEST(n, all, MPI_Iallgather(out, n, MPI_INT, in, n, MPI_INT, world, &r), MPI_Wait(&r, nullptr));
  TEST(n, n, MPIX_Allreduce_init(out, in, n, MPI_INT, MPI_SUM, world, MPI_INFO_NULL, &r),
       MPI_Start(&r), MPI_Wait(&r, nullptr), MPI_Request_free(&r));

  // The last rank of the line has no second neighbour, and no room for one.
  MPI_Comm line, half, between;
  const int isRing = 0, sides = rank == ranks - 1 ? n : 2 * n;
  MPI_Cart_create(world, 1, &ranks, &isRing, 0, &line);
  TEST(sides, sides, MPI_Neighbor_alltoall(out, n, MPI_INT, in, n, MPI_INT, line));
  MPI_Comm_free(&line);
  MPI_Comm_split(world, rank == 0, rank, &half);
  MPI_Intercomm_create(half, 0, world, rank == 0, 0, &between);
  TEST(n, rank == 0 ? all - n : 1,
       MPI_Gather(out, n, MPI_INT, in, n, MPI_INT, rank == 0 ? MPI_ROOT : 0, between));
}

void testWindowsAndFiles(const char* path) {
  MPI_Win window;
  TEST(n, n, MPI_Win_create(in, n * sizeof(int), 1, MPI_INFO_NULL, world, &window),
       MPI_Win_fence(0, window), MPI_Put(out, n, MPI_INT, next, 0, n, MPI_INT, window),
       MPI_Win_fence(0, window), MPI_Win_free(&window));
  MPI_File file;
  const int bytes = n * sizeof(int);
  MPI_File_open(world, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  TEST(n, n, MPI_File_write_at(file, rank * bytes, out, n, MPI_INT, nullptr), MPI_Barrier(world),
       MPI_File_read_at(file, next * bytes, in, n, MPI_INT, nullptr), MPI_Barrier(world));
  MPI_File_close(&file);
}

int main(int, char** words) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  testMessages();
  testMemset();
  testCollectives();
  testWindowsAndFiles(words[1]);
  if (rank == 0) std::printf("%d cases; CUDA-aware: %d\n", cases, MPIX_Query_cuda_support());
  return MPI_Finalize();
}
