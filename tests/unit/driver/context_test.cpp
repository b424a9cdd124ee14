#include "driver/fixture.h"

#include <cstdlib>
#include <thread>

namespace heddle::test {
namespace {

using Contexts = DriverTest;

TEST_F(Contexts, TheDeviceIsAnH100) {
  char name[12];
  ASSERT_OK(cuDeviceGetName(name, sizeof name, 0));
  EXPECT_STREQ(name, "NVIDIA H100");
  int value = 0;
  for (int which = 1; which < CU_DEVICE_ATTRIBUTE_MAX; ++which)
    ASSERT_OK(cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(which), 0)) << which;
  ASSERT_OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT, 0));
  EXPECT_EQ(value, 65536);
  EXPECT_EQ(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MAX, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuDeviceGet(&value, 1), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_EQ(cuDeviceGet(&value, -1), CUDA_ERROR_INVALID_DEVICE);

  char bus[16];
  ASSERT_OK(cuDeviceGetPCIBusId(bus, sizeof bus, 0));
  ASSERT_OK(cuDeviceGetByPCIBusId(&value, bus));
  EXPECT_EQ(value, 0);
}

TEST_F(Contexts, EachThreadHasItsOwnStack) {
  std::thread([this] {
    CUdeviceptr address = 0;
    EXPECT_EQ(cuMemAlloc(&address, 4), CUDA_ERROR_INVALID_CONTEXT);
    ASSERT_OK(cuCtxPushCurrent(context));
    ASSERT_OK(cuMemAlloc(&address, 4));
    CUcontext popped = nullptr;
    ASSERT_OK(cuCtxPopCurrent(&popped));
    EXPECT_EQ(popped, context);
    EXPECT_EQ(cuCtxPopCurrent(&popped), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
}

TEST_F(Contexts, ThePrimaryOneKeepsItsHandleButNothingElseThroughAReset) {
  CUcontext primary = nullptr;
  ASSERT_OK(cuDevicePrimaryCtxRetain(&primary, 0));
  ASSERT_OK(cuCtxPushCurrent(primary));
  CUstream stream = newStream(0);
  CUdeviceptr address = 0;
  ASSERT_OK(cuMemAlloc(&address, 4));
  ASSERT_OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4090));
  size_t stack = 0;
  ASSERT_OK(cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE));
  EXPECT_EQ(stack, 4096U);
  EXPECT_EQ(cuCtxDestroy(primary), CUDA_ERROR_INVALID_CONTEXT);

  ASSERT_OK(cuDevicePrimaryCtxReset(0));
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  CUcontext again = nullptr;
  ASSERT_OK(cuDevicePrimaryCtxRetain(&again, 0));
  EXPECT_EQ(again, primary);
  EXPECT_EQ(cuStreamQuery(stream), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuMemFree(address), CUDA_ERROR_INVALID_VALUE);
  ASSERT_OK(cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE));
  EXPECT_EQ(stack, 1024U);

  for (const int expected : {1, 0}) {
    ASSERT_OK(cuDevicePrimaryCtxRelease(0));
    unsigned flags = 0;
    int active = -1;
    ASSERT_OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    EXPECT_EQ(active, expected);
  }
  ASSERT_OK(cuCtxPopCurrent(nullptr));
}

TEST_F(Contexts, AFaultSticksToItsOwnContextOnly) {
  CUcontext other = nullptr;
  words = 64;
  ASSERT_OK(cuLaunchHostFunc(nullptr, Gate::pass, &gate));
  ASSERT_OK(append(1));
  CUresult told = CUDA_SUCCESS;
  const auto note = [](CUstream, CUresult status, void* to) {
    *static_cast<CUresult*>(to) = status;
  };
  ASSERT_OK(cuStreamAddCallback(nullptr, note, &told, 0));
  EXPECT_THAT(stderrOf([this] {
                gate.open();
                EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
              }),
              HasSubstr("append"));
  EXPECT_EQ(told, CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(cuMemAlloc(&words, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(append(1), CUDA_ERROR_ILLEGAL_ADDRESS);

  ASSERT_OK(cuCtxCreate(&other, nullptr, 0, 0));
  ASSERT_OK(cuMemAlloc(&words, 4));
  ASSERT_OK(cuCtxDestroy(other));
}

TEST_F(Contexts, AChildForkedAfterInitialisationIsToldWhy) {
  GTEST_FLAG_SET(death_test_style, "fast");
#ifdef __SANITIZE_ADDRESS__
  const auto leave = std::_Exit; // What the parent's other threads hold would count as leaked.
#else
  const auto leave = std::exit;
#endif
  EXPECT_EXIT(leave(cuInit(0) * 10 + cuCtxSynchronize()), testing::ExitedWithCode(33), "forked");
}

/// These run in a fresh process.
class Process : public DriverTest {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  void TearDown() override {}

protected:
  void start() { DriverTest::SetUp(); }
};

TEST_F(Process, NothingWorksBeforeInitialisation) {
  EXPECT_EXIT(std::exit(cuCtxSynchronize()), testing::ExitedWithCode(3), "");
}

TEST_F(Process, AnUnknownModelIsNamed) {
  const auto run = [] {
    setenv("HEDDLE_DEVICE", "abacus", 1);
    std::exit(cuInit(0));
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(1), "no GPU model 'abacus'");
}

TEST_F(Process, AnEndlessKernelDoesNotHoldUpTheExit) {
  const auto run = [this] {
    start();
    std::exit(launch("await_flag", {&words}) + 5);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(5), "still working");
}

TEST_F(Process, OutputThatNobodyWaitedForIsMentioned) {
  const auto run = [this] {
    start();
    void* flag = nullptr;
    cuMemAllocHost(&flag, 4);
    launch("greet");
    cuStreamWriteValue32(nullptr, addressOf(flag), 1, 0);
    while (std::atomic_ref(*static_cast<unsigned*>(flag)) == 0) std::this_thread::yield();
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "without synchronising");
}

} // namespace
} // namespace heddle::test
