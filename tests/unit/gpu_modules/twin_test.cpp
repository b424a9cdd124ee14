#include "base/files.h"
#include "base/settings.h"
#include "driver/support.h"
#include "gpu/modules/compiler.h"
#include "gpu/modules/demand.h"
#include "gpu/modules/links.h"
#include "gpu/modules/registry.h"
#include "gpu/modules/stack.h"
#include "gpu/modules/twin.h"
#include "ptx/support.h"

namespace heddle::gpu {
namespace {

using testing::ElementsAre;

/// Each test's kernel is `k`, whose `%out` is the address of four words.
class TwinTest : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_NE(dlopen(STAND_IN, RTLD_LAZY), nullptr);
    ASSERT_OK(cuInit(0));
    ASSERT_OK(cuCtxCreate(&context, nullptr, 0, 0));
    ASSERT_OK(cuMemAlloc(&out, 16));
    launch = {.queue = *queueOf(CU_STREAM_LEGACY), .parameters = parameters.data()};
  }

  void TearDown() override {
    Registry::get().ended(launch.queue.context);
    ASSERT_OK(cuCtxDestroy(context));
  }

  static std::string textOf(const std::string& declarations, const std::string& body) {
    return ptx::header() + declarations +
           ".visible .entry k(.param .b64 out) { .reg .b64 %out, %d; .reg .b32 %r<4>; .reg .pred p;"
           "ld.param.b64 %out, [out];" +
           body + "ret; }";
  }

  void load(const void* image) {
    ASSERT_OK(cuModuleLoadData(&module, image));
    Registry::get().loaded(module, Links::get().imageOf({image}));
    ASSERT_OK(cuModuleGetFunction(&launch.function, module, "k"));
    makeTwin();
  }

  void load(const std::string& declarations, const std::string& body) {
    load(textOf(declarations, body).c_str());
  }

  void makeTwin() {
    kernel = Kernel::of(launch);
    ASSERT_NE(kernel->program, nullptr) << kernel->whyNoPtx;
    twin.emplace(kernel, Draft(*kernel->program, kernel->entry));
  }

  void start(Twin::Arguments arguments = {}) {
    ASSERT_TRUE(twin->prepare(launch));
    const std::vector<std::byte> own = kernel->argumentsOf(launch);
    arguments.own = own;
    ASSERT_OK(twin->launch(launch, arguments));
  }

  static std::vector<uint32_t> read(CUdeviceptr address, size_t count = 1) {
    std::vector<uint32_t> words(count);
    EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
    EXPECT_EQ(cuMemcpyDtoH(words.data(), address, count * sizeof(uint32_t)), CUDA_SUCCESS);
    return words;
  }

  CUdeviceptr variable(const char* name) const {
    CUdeviceptr address = 0;
    EXPECT_EQ(cuModuleGetGlobal(&address, nullptr, module, name), CUDA_SUCCESS);
    return address;
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUdeviceptr out = 0;
  std::array<void*, 1> parameters{&out};
  Launch launch;
  std::shared_ptr<Kernel> kernel;
  std::optional<Twin> twin;
};

TEST_F(TwinTest, UsesTheOriginalsVariablesUnlessGivenOthers) {
  load(".global .u32 n = 5; .func f() { red.global.add.u32 [n], 2; ret; }", "call f;");
  start();
  EXPECT_THAT(read(variable("n")), ElementsAre(7));
  ASSERT_OK(cuMemsetD32(out, 40, 1));
  start({.variables = std::array<uint64_t, 1>{out}});
  EXPECT_THAT(read(out), ElementsAre(42));
  EXPECT_THAT(read(variable("n")), ElementsAre(7));
}

TEST_F(TwinTest, SeesEachStreamsOwnChangeToAConstant) {
  load(".const .u32 c = 1;", "ld.const.u32 %r0, [c]; red.global.add.u32 [%out], %r0;");
  ASSERT_OK(cuMemsetD32(out, 0, 1));
  start();
  EXPECT_THAT(read(out), ElementsAre(1));
  std::array<CUstream, 2> streams{};
  for (CUstream& stream : streams) ASSERT_OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  // The first stream is held up with its twin in it, so the second needs another.
  test::Gate gate;
  ASSERT_OK(cuLaunchHostFunc(streams[0], test::Gate::pass, &gate));
  for (size_t index = 0; index < streams.size(); ++index) {
    launch.queue = *queueOf(streams[index]);
    EXPECT_EQ(cuMemsetD32Async(variable("c"), index == 0 ? 10 : 100, 1, streams[index]), 0);
    start();
  }
  EXPECT_EQ(cuStreamSynchronize(streams[1]), CUDA_SUCCESS);
  gate.open();
  EXPECT_THAT(read(out), ElementsAre(111));
}

TEST_F(TwinTest, CopiesPrivateVariablesThatALinkMakesAmbiguous) {
  const auto tables = [](int value) {
    return fmt::format(".global .u32 t = {}; .global .u64 at = generic(t);", value);
  };
  const std::string follow = "ld.global.u64 %d, [at]; ld.u32 %r0, [%d];";
  std::array texts{textOf(tables(3) + ".extern .func f(.reg .b64 to);",
                          follow + "st.u32 [%out], %r0; call f, (%out);"),
                   ptx::header() + tables(4) +
                       ".visible .func f(.reg .b64 to) { .reg .b64 %d; .reg .b32 %r0;" + follow +
                       "st.u32 [to+4], %r0; ret; }"};
  CUlinkState link = nullptr;
  ASSERT_OK(cuLinkCreate(0, nullptr, nullptr, &link));
  for (std::string& text : texts) {
    ASSERT_OK(
        cuLinkAddData(link, CU_JIT_INPUT_PTX, text.data(), text.size(), "a", 0, nullptr, nullptr));
    Links::get().added(link, {text.data(), text.size(), "linked"});
  }
  void* cubin = nullptr;
  ASSERT_OK(cuLinkComplete(link, &cubin, nullptr));
  Links::get().completed(link, cubin);
  Links::get().destroying(link);
  load(cubin);
  EXPECT_EQ(kernel->entry.module->name(), "linked");
  start();
  EXPECT_THAT(read(out, 2), ElementsAre(3, 4));
}

TEST_F(TwinTest, HidesTheSharedMemoryThatItAdds) {
  load("", "mov.u32 %r0, %dynamic_smem_size; st.u32 [%out], %r0;");
  launch.dynamicSharedBytes = 100;
  constexpr uint32_t optIn = 227 * 1024;
  EXPECT_EQ(twin->prepare(launch), optIn - 100);
  start({.extraSharedBytes = optIn - 100});
  EXPECT_THAT(read(out), ElementsAre(100));
}

TEST_F(TwinTest, KeepsACooperativeGridResident) {
  load("", "");
  launch.attributes = {{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}}};
  launch.block = {1024};
  launch.grid = {2 * 132};
  constexpr uint32_t half = 228 * 1024 / 2 - 1024; // The driver keeps a kilobyte of each block's.
  EXPECT_EQ(twin->prepare(launch), half);
  start({.extraSharedBytes = half});
  ++launch.grid.x;
  EXPECT_EQ(twin->prepare(launch), std::nullopt);
}

TEST_F(TwinTest, LimitsRegistersToWhatTheBlocksLeave) {
  const Limits limits(0);
  EXPECT_EQ(registersFor({.threads = 256}, limits), 255);
  EXPECT_EQ(registersFor({.threads = 257}, limits), 168);
  EXPECT_EQ(registersFor({.threads = 1024}, limits), 64);
  EXPECT_EQ(registersFor({.threads = 256, .blocks = 6}, limits), 40);
}

TEST_F(TwinTest, LeavesAnInvalidLaunchToTheOriginal) {
  load("", "");
  launch.dynamicSharedBytes = 49 * 1024;
  EXPECT_EQ(twin->prepare(launch), std::nullopt);
  ASSERT_OK(cuFuncSetAttribute(launch.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               49 * 1024));
  start();
  launch.block = {1025};
  EXPECT_EQ(twin->prepare(launch), std::nullopt);
  launch.block = {};
  launch.parameters = nullptr;
  EXPECT_EQ(twin->prepare(launch), std::nullopt);
  launch.function = nullptr;
  EXPECT_EQ(Kernel::of(launch), nullptr);
}

TEST_F(TwinTest, TakesArgumentsFromABuffer) {
  load("", "st.u32 [%out], 9;");
  size_t bytes = sizeof out;
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &out, CU_LAUNCH_PARAM_BUFFER_SIZE,
                             &bytes, CU_LAUNCH_PARAM_END};
  launch.parameters = nullptr;
  launch.extra = extra.data();
  start();
  EXPECT_THAT(read(out), ElementsAre(9));
  --bytes;
  EXPECT_EQ(twin->prepare(launch), std::nullopt);
}

TEST_F(TwinTest, GivesARecursionMoreStackOnce) {
  load(".func f(.reg .b32 n) { .reg .pred p; .reg .b32 m; sub.u32 m, n, 1; setp.ne.u32 p, m, 0;"
       "@p call f, (m); ret; }",
       "call f, (3);");
  start();
  start();
  size_t bytes = 0;
  ASSERT_OK(cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE));
  EXPECT_EQ(bytes, 8 * 1024);
  EXPECT_EQ(programsStackBytes(bytes), 1024);
}

TEST_F(TwinTest, FindsALibrarysKernelByEitherHandleUntilItIsUnloaded) {
  const std::string text = textOf("", "st.u32 [%out], 6;");
  CUlibrary library = nullptr;
  ASSERT_OK(cuLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  Registry::get().loaded(library, Links::get().imageOf({text.c_str()}));
  CUkernel handle = nullptr;
  ASSERT_OK(cuLibraryGetKernel(&handle, library, "k"));
  ASSERT_OK(cuKernelGetFunction(&launch.function, handle));
  makeTwin();
  launch.function = reinterpret_cast<CUfunction>(handle);
  EXPECT_EQ(Kernel::of(launch), kernel);
  start();
  EXPECT_THAT(read(out), ElementsAre(6));

  Registry::get().unloading(library);
  ASSERT_OK(cuLibraryUnload(library));
  EXPECT_EQ(Kernel::of(launch), nullptr);
  EXPECT_THROW(twin->prepare(launch), Error);
}

TEST_F(TwinTest, ReadsItsCacheUnlessThatIsDamaged) {
  namespace fs = std::filesystem;
  const TemporaryFolder cache;
  const std::string former = cacheFolder().value_or("");
  setenv(heddle::variable::cacheFolder, cache.path().c_str(), 1); // NOLINT(concurrency-mt-unsafe)
  const std::string text = textOf("", "");
  loadOwnModule(text);
  const fs::path entry = *fs::directory_iterator(cache.path() / "gpu");
  const std::string sound = *readFile(entry);

  fs::last_write_time(entry, {});
  loadOwnModule(text);
  EXPECT_EQ(fs::last_write_time(entry), fs::file_time_type{});
  replaceFile(entry, sound.substr(0, sound.size() - 1));
  loadOwnModule(text);
  EXPECT_EQ(readFile(entry), sound);
  setenv(heddle::variable::cacheFolder, former.c_str(), 1); // NOLINT(concurrency-mt-unsafe)
}

TEST_F(TwinTest, PassesOnTheCompilersComplaint) {
  EXPECT_THAT(ptx::errorOf(ErrorKind::Unsupported, [] { loadOwnModule(ptx::header() + "wrong"); }),
              testing::HasSubstr("wrong"));
}

} // namespace
} // namespace heddle::gpu
