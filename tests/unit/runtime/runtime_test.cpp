// Stands in for the code that the compiler generates, and registers hand-written PTX.
#include "driver/support.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <thread>

extern "C" {
void** __cudaRegisterFatBinary(void*);
void __cudaUnregisterFatBinary(void**);
void __cudaRegisterFunction(void**, const void*, const char*, const char*, int, void*, void*, void*,
                            void*, int*);
void __cudaRegisterVar(void**, void*, const char*, const char*, int, size_t, int, int);
void __cudaRegisterManagedVar(void**, void*, const char*, const char*, int, size_t, int, int);
char __cudaInitModule(void**);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);
cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, size_t*, cudaStream_t*);
cudaError_t __cudaGetKernel(cudaKernel_t*, const void*);
cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);
decltype(cudaMemcpy) cudaMemcpy_ptds;
}

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Program {
  struct {
    int magic = 0x466243b1, version = 1;
    const void* data = nullptr;
    const void* unused = nullptr;
  } wrapper;
  void** handle = nullptr;
  char append = 0, count = 0; ///< Their addresses stand for the kernels.
  unsigned table[4] = {};
  unsigned* sharedCount = nullptr;

  explicit Program(const char* text = kernels) {
    wrapper.data = text;
    handle = __cudaRegisterFatBinary(&wrapper);
    for (const auto& [stub, name] : {std::pair{&append, "append"}, {&count, "count"}})
      __cudaRegisterFunction(handle, stub, name, name, -1, nullptr, nullptr, nullptr, nullptr,
                             nullptr);
    __cudaRegisterVar(handle, table, "table", "table", 0, sizeof table, 0, 0);
    __cudaRegisterManagedVar(handle, &sharedCount, "shared_count", "shared_count", 0, 4, 0, 0);
  }
  Program(const Program&) = delete;
  ~Program() { __cudaUnregisterFatBinary(handle); }

  cudaError_t runCount(dim3 block = 1) const {
    return cudaLaunchKernel(&count, 1, block, nullptr, 0, nullptr);
  }
  cudaError_t runAppend(unsigned digit, void* values) const {
    void* arguments[] = {&digit, &values};
    return cudaLaunchKernel(&append, 1, 1, arguments, 0, nullptr);
  }
};

/// Uses CUDA before `main` and after it.
struct Global {
  Program program;
  cudaError_t early = program.runCount();

  ~Global() {
    const bool works = program.runCount() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
    if (!works) std::_Exit(EXIT_FAILURE);
  }
} const global;

class Runtime : public testing::Test {
protected:
  void TearDown() override {
    gate.open();
    ASSERT_OK(cudaDeviceReset());
    cudaGetLastError();
  }

  Program program;
  Gate gate;
};

TEST_F(Runtime, WorksFromGlobalConstructors) { EXPECT_EQ(global.early, cudaSuccess); }

TEST_F(Runtime, EverySymbolIsExportedWithTheSonameAsItsVersion) {
  EXPECT_EQ(listedSymbols().size(), 422U);
  for (const std::string& name : listedSymbols())
    EXPECT_NE(dlvsym(RTLD_DEFAULT, name.c_str(), "libcudart.so.13"), nullptr) << name;
  expectPerThreadVariantsToKeepUp();
  EXPECT_THAT(stderrOf([] { cudaDestroyExternalMemory(nullptr); }),
              HasSubstr("cudaDestroyExternalMemory is not implemented"));
  EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);
}

TEST_F(Runtime, TheLastErrorIsKeptPerThreadUntilItIsTaken) {
  EXPECT_EQ(cudaSetDevice(1), cudaErrorInvalidDevice);
  ASSERT_OK(cudaLaunchHostFunc(nullptr, Gate::pass, &gate));
  EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
  std::thread([] { EXPECT_EQ(cudaGetLastError(), cudaSuccess); }).join();
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_STREQ(cudaGetErrorName(cudaErrorAssert), "cudaErrorAssert");
  EXPECT_STREQ(cudaGetErrorString(cudaErrorMisalignedAddress), "misaligned address");
  EXPECT_STREQ(cudaGetErrorString(cudaErrorInvalidSymbol), "invalid device symbol");
  EXPECT_STREQ(cudaGetErrorString(static_cast<cudaError_t>(998)), "unrecognized error code");
}

TEST_F(Runtime, PropertiesDescribeTheModel) {
  cudaDeviceProp properties{};
  ASSERT_OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT_STREQ(properties.name, "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(properties.major * 10 + properties.minor, 90);
  EXPECT_EQ(properties.sharedMemPerBlockOptin, 232448U);
  EXPECT_THAT(properties.maxThreadsDim, ElementsAre(1024, 1024, 64));
  EXPECT_THAT(properties.maxTexture3DAlt, ElementsAre(8192, 8192, 32768));
  EXPECT_EQ(cudaGetDeviceProperties(&properties, 1), cudaErrorInvalidDevice);
}

TEST_F(Runtime, ConfigurationsOfLaunchesNest) {
  cudaKernel_t kernel = nullptr;
  ASSERT_OK(__cudaGetKernel(&kernel, &program.count));
  ASSERT_OK(__cudaPushCallConfiguration(1, 3, 0, nullptr));
  ASSERT_OK(__cudaPushCallConfiguration(2, 5, 0, nullptr));
  dim3 grid;
  dim3 block;
  size_t shared = 0;
  cudaStream_t stream = nullptr;
  for (const unsigned expected : {207, 267}) {
    ASSERT_OK(__cudaPopCallConfiguration(&grid, &block, &shared, &stream));
    ASSERT_OK(__cudaLaunchKernel(kernel, grid, block, nullptr, shared, stream));
    ASSERT_OK(cudaDeviceSynchronize());
    EXPECT_EQ(*program.sharedCount, expected);
  }
  EXPECT_EQ(__cudaPopCallConfiguration(&grid, &block, &shared, &stream),
            cudaErrorMissingConfiguration);
}

TEST_F(Runtime, AKernelMayBeGivenByAnyOfItsHandles) {
  cudaKernel_t kernel = nullptr;
  cudaFunction_t function = nullptr;
  ASSERT_OK(cudaGetKernel(&kernel, &program.count));
  ASSERT_OK(cudaGetFuncBySymbol(&function, &program.count));
  for (const void* handle : std::vector<const void*>{&program.count, kernel, function}) {
    const char* name = nullptr;
    ASSERT_OK(cudaFuncGetName(&name, handle));
    EXPECT_STREQ(name, "count");
  }
  EXPECT_EQ(cudaLaunchKernel(&gate, 1, 1, nullptr, 0, nullptr), cudaErrorInvalidDeviceFunction);
}

TEST_F(Runtime, AKernelNodeNamesItsKernelAsTheProgramDid) {
  const cudaKernelNodeParams given{&program.count, 3, 2};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  ASSERT_OK(cudaGraphCreate(&graph, 0));
  ASSERT_OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &given));
  cudaKernelNodeParams got{};
  ASSERT_OK(cudaGraphKernelNodeGetParams(node, &got));
  EXPECT_EQ(got.func, given.func);
  EXPECT_EQ(got.gridDim.x, 3U);
}

TEST_F(Runtime, SymbolsAreCopiedWithinTheirBounds) {
  const unsigned two = 2;
  unsigned values[4] = {};
  ASSERT_OK(cudaMemcpyToSymbol(program.table, &two, 4, 4));
  ASSERT_OK(cudaMemcpyFromSymbol(values, program.table, 16));
  EXPECT_THAT(values, ElementsAre(10, 2, 30, 40));
  EXPECT_EQ(cudaMemcpyToSymbol(program.table, &two, 4, 13), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyToSymbol("table", &two, 4), cudaErrorInvalidSymbol);
  EXPECT_EQ(cudaMemcpyToSymbol(program.table, &two, 4, 0, cudaMemcpyDeviceToHost),
            cudaErrorInvalidMemcpyDirection);
}

TEST_F(Runtime, ManagedVariablesAreSharedAndOutliveAReset) {
  ASSERT_EQ(__cudaInitModule(program.handle), 1);
  *program.sharedCount += 100;
  ASSERT_OK(program.runCount());
  unsigned value = 0;
  ASSERT_OK(cudaMemcpyFromSymbol(&value, program.sharedCount, 4));
  EXPECT_EQ(value, 127U);
  ASSERT_OK(cudaDeviceReset());
  ASSERT_OK(cudaFree(nullptr));
  EXPECT_EQ(*program.sharedCount, 127U);
}

TEST_F(Runtime, AResetClearsAStickyError) {
  void* pointer = nullptr;
  ASSERT_OK(cudaMalloc(&pointer, 8));
  stderrOf([&] {
    ASSERT_OK(program.runAppend(1, static_cast<char*>(pointer) + 1));
    EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorMisalignedAddress);
  });
  EXPECT_EQ(cudaMalloc(&pointer, 8), cudaErrorMisalignedAddress);
  ASSERT_OK(cudaDeviceReset());
  ASSERT_OK(program.runCount());
  ASSERT_OK(cudaDeviceSynchronize());
}

TEST_F(Runtime, ABadBinaryMattersOnlyWhenItIsUsed) {
  const Program bad(".version 8.0\n.target sm_80\n.entry entry entry");
  EXPECT_EQ(stderrOf([this] { ASSERT_OK(program.runCount()); }), "");
  const auto use = [&] { EXPECT_EQ(bad.runCount(), cudaErrorInvalidPtx); };
  EXPECT_THAT(stderrOf(use), HasSubstr(":3:"));
  EXPECT_EQ(stderrOf(use), "");
}

TEST_F(Runtime, TheDriversCurrentContextIsUsed) {
  CUcontext context = nullptr;
  ASSERT_OK(cuCtxCreate(&context, nullptr, 0, 0));
  void* pointer = nullptr;
  ASSERT_OK(cudaMalloc(&pointer, 4));
  ASSERT_OK(cuCtxDestroy(context));
  EXPECT_EQ(cudaFree(pointer), cudaErrorInvalidValue);
}

TEST_F(Runtime, APerThreadCopyDoesNotWaitForOtherStreams) {
  cudaStream_t stream = nullptr;
  void* device = nullptr;
  const unsigned five = 5;
  unsigned back = 0;
  ASSERT_OK(cudaMalloc(&device, 4));
  ASSERT_OK(cudaStreamCreate(&stream));
  ASSERT_OK(cudaLaunchHostFunc(stream, Gate::pass, &gate));
  ASSERT_OK(cudaMemcpy_ptds(device, &five, 4, cudaMemcpyHostToDevice));
  ASSERT_OK(cudaMemcpy_ptds(&back, device, 4, cudaMemcpyDefault));
  EXPECT_EQ(back, 5U);
}

TEST_F(Runtime, PitchedMemoryIsFilledAndCopied) {
  cudaPitchedPtr cube{};
  ASSERT_OK(cudaMalloc3D(&cube, {3, 2, 2}));
  EXPECT_EQ(cube.pitch, 512U);
  ASSERT_OK(cudaMemset3D(cube, 1, {3, 2, 2}));
  ASSERT_OK(cudaMemset3D(cube, 0x102, {2, 1, 2}));
  uint8_t rows[12] = {};
  ASSERT_OK(cudaMemcpy2D(rows, 3, cube.ptr, cube.pitch, 3, 4, cudaMemcpyDeviceToHost));
  EXPECT_THAT(rows, ElementsAre(2, 2, 1, 1, 1, 1, 2, 2, 1, 1, 1, 1));
  EXPECT_EQ(cudaMemcpy2D(rows, 2, cube.ptr, cube.pitch, 3, 4, cudaMemcpyDefault),
            cudaErrorInvalidPitchValue);

  const cudaMemcpy3DParms copy{nullptr, {1, 0, 1},       cube,      nullptr,
                               {},      {rows, 2, 2, 2}, {2, 2, 1}, cudaMemcpyDefault};
  ASSERT_OK(cudaMemcpy3D(&copy));
  EXPECT_THAT(std::vector(rows, rows + 4), ElementsAre(2, 1, 1, 1));
}

TEST_F(Runtime, PointersTellTheirKind) {
  void* device = nullptr;
  void* pinned = nullptr;
  void* managed = nullptr;
  ASSERT_OK(cudaMalloc(&device, 4));
  ASSERT_OK(cudaMallocHost(&pinned, 4));
  ASSERT_OK(cudaMallocManaged(&managed, 4));
  for (const auto& [pointer, type] : {std::pair{device, cudaMemoryTypeDevice},
                                      {pinned, cudaMemoryTypeHost},
                                      {managed, cudaMemoryTypeManaged},
                                      {&gate, cudaMemoryTypeUnregistered}}) {
    cudaPointerAttributes attributes{};
    ASSERT_OK(cudaPointerGetAttributes(&attributes, pointer));
    EXPECT_EQ(attributes.type, type);
    EXPECT_EQ(attributes.hostPointer, pointer == device ? nullptr : pointer);
    EXPECT_EQ(attributes.devicePointer, pointer == &gate ? nullptr : pointer);
  }
  ASSERT_OK(cudaMalloc(&device, 0));
  EXPECT_EQ(device, nullptr);
}

TEST_F(Runtime, CopyNodesGiveBackWhatTheyWereGiven) {
  const cudaChannelFormatDesc format{32, 0, 0, 0, cudaChannelFormatKindSigned};
  cudaArray_t array = nullptr;
  ASSERT_OK(cudaMallocArray(&array, &format, 4, 2));
  int values[2][3] = {{0, 1, 2}, {0, 3, 4}};
  const cudaMemcpy3DParms copy{.srcPos = {1, 0, 0},
                               .srcPtr = {values, 12, 12, 2},
                               .dstArray = array,
                               .dstPos = {1, 0, 0},
                               .extent = {2, 2, 1},
                               .kind = cudaMemcpyHostToDevice};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  ASSERT_OK(cudaGraphCreate(&graph, 0));
  ASSERT_OK(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
  cudaMemcpy3DParms got{};
  ASSERT_OK(cudaGraphMemcpyNodeGetParams(node, &got));
  EXPECT_EQ(std::tie(got.dstArray, got.srcPtr.ptr, got.dstPos.x, got.extent.width, got.kind),
            std::tie(copy.dstArray, copy.srcPtr.ptr, copy.dstPos.x, copy.extent.width, copy.kind));

  got.dstPos.x = 2;
  ASSERT_OK(cudaGraphMemcpyNodeSetParams(node, &got));
  cudaGraphExec_t executable = nullptr;
  ASSERT_OK(cudaGraphInstantiate(&executable, graph));
  ASSERT_OK(cudaGraphLaunch(executable, nullptr));
  int column[2] = {};
  ASSERT_OK(cudaMemcpy2DFromArray(column, 4, array, 12, 0, 4, 2, cudaMemcpyDeviceToHost));
  EXPECT_THAT(column, testing::ElementsAre(2, 4));
}

TEST_F(Runtime, EachLocationOfABatchServesItsRanges) {
  void* ranges[3] = {};
  size_t sizes[] = {64, 64, 64};
  for (void*& range : ranges) ASSERT_OK(cudaMallocManaged(&range, 64));
  cudaMemLocation locations[] = {{cudaMemLocationTypeDevice, 0}, {cudaMemLocationTypeHost, 0}};
  size_t starts[] = {0, 2};
  ASSERT_OK(
      cudaMemPrefetchBatchAsync(ranges, sizes, 3, locations, starts, 2, 0, cudaStreamPerThread));
  std::vector<int> places(3);
  for (size_t i = 0; i < 3; ++i)
    ASSERT_OK(cudaMemRangeGetAttribute(&places[i], 4, cudaMemRangeAttributeLastPrefetchLocation,
                                       ranges[i], 64));
  EXPECT_THAT(places, testing::ElementsAre(0, 0, cudaCpuDeviceId));
  starts[1] = 3;
  EXPECT_EQ(
      cudaMemPrefetchBatchAsync(ranges, sizes, 3, locations, starts, 2, 0, cudaStreamPerThread),
      cudaErrorInvalidValue);
  cudaGetLastError();
}

} // namespace
} // namespace heddle::test
