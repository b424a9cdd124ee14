#include "driver/fixture.h"

#include <thread>

namespace heddle::test {
namespace {

using Streams = DriverTest;

CUevent newEvent(unsigned flags = 0) {
  CUevent event = nullptr;
  EXPECT_EQ(cuEventCreate(&event, flags), CUDA_SUCCESS);
  return event;
}

TEST_F(Streams, AHostFunctionMayWaitForWhatItsCallerDoesNext) {
  ASSERT_OK(cuLaunchHostFunc(nullptr, Gate::pass, &gate));
  ASSERT_OK(append(1));
  ASSERT_OK(cuMemcpyDtoD(words + 4, words, 4));
  ASSERT_OK(cuMemsetD32(words, 9, 1));
  EXPECT_EQ(cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
  gate.open();
  EXPECT_THAT(read(words, 2), ElementsAre(9, 1));
  ASSERT_OK(cuStreamQuery(nullptr));
}

TEST_F(Streams, TheLegacyStreamTakesTurnsWithBlockingStreamsOnly) {
  CUstream blocking = newStream(CU_STREAM_DEFAULT);
  CUstream apart = newStream(CU_STREAM_NON_BLOCKING);
  ASSERT_OK(cuLaunchHostFunc(blocking, Gate::pass, &gate));
  EXPECT_EQ(cuStreamQuery(CU_STREAM_LEGACY), CUDA_ERROR_NOT_READY);
  ASSERT_OK(append(2, blocking));
  ASSERT_OK(append(3));
  ASSERT_OK(append(4, CU_STREAM_PER_THREAD));
  ASSERT_OK(append(1, apart));
  ASSERT_OK(cuStreamSynchronize(apart));
  gate.open();
  EXPECT_THAT(read(words), ElementsAre(1234));
}

TEST_F(Streams, PerThreadStreamsDoNotWaitForEachOther) {
  const auto query =
      reinterpret_cast<decltype(&cuStreamQuery)>(dlsym(RTLD_DEFAULT, "cuStreamQuery_ptsz"));
  ASSERT_OK(cuLaunchHostFunc(CU_STREAM_PER_THREAD, Gate::pass, &gate));
  EXPECT_EQ(query(nullptr), CUDA_ERROR_NOT_READY);
  std::thread([&] {
    ASSERT_OK(cuCtxSetCurrent(context));
    ASSERT_OK(query(nullptr));
    EXPECT_EQ(cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
  }).join();
}

TEST_F(Streams, AWaitRefersToTheLatestRecordBeforeIt) {
  CUstream first = newStream(CU_STREAM_NON_BLOCKING);
  CUstream second = newStream(CU_STREAM_NON_BLOCKING);
  CUevent event = newEvent();
  ASSERT_OK(cuLaunchHostFunc(first, Gate::pass, &gate));
  ASSERT_OK(append(1, first));
  ASSERT_OK(cuEventRecord(event, first));
  ASSERT_OK(cuStreamWaitEvent(second, event, 0));
  ASSERT_OK(append(2, second));
  ASSERT_OK(cuEventRecord(event, nullptr));
  ASSERT_OK(cuEventQuery(event));
  EXPECT_EQ(cuStreamQuery(second), CUDA_ERROR_NOT_READY);
  for (CUstream stream : {first, second}) ASSERT_OK(cuStreamDestroy(stream));
  gate.open();
  ASSERT_OK(cuCtxSynchronize());
  EXPECT_THAT(read(words), ElementsAre(12));
}

TEST_F(Streams, ElapsedTimeNeedsTwoFinishedTimedEvents) {
  CUevent start = newEvent();
  CUevent end = newEvent();
  CUevent untimed = newEvent(CU_EVENT_DISABLE_TIMING);
  float elapsed = 0;
  EXPECT_EQ(cuEventElapsedTime(&elapsed, start, end), CUDA_ERROR_INVALID_HANDLE);
  ASSERT_OK(cuEventRecord(untimed, nullptr));
  ASSERT_OK(cuEventRecord(start, nullptr));
  ASSERT_OK(cuLaunchHostFunc(nullptr, Gate::pass, &gate));
  ASSERT_OK(cuEventRecord(end, nullptr));
  EXPECT_EQ(cuEventElapsedTime(&elapsed, start, end), CUDA_ERROR_NOT_READY);
  gate.open();
  ASSERT_OK(cuEventSynchronize(end));
  ASSERT_OK(cuEventElapsedTime(&elapsed, start, end));
  EXPECT_GT(elapsed, 0);
  EXPECT_EQ(cuEventElapsedTime(&elapsed, untimed, end), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(Streams, PageableMemoryIsReadAtTheCallAndPinnedMemoryInItsTurn) {
  unsigned pageable = 1;
  unsigned* pinned = nullptr;
  ASSERT_OK(cuMemAllocHost(reinterpret_cast<void**>(&pinned), 4));
  *pinned = 1;
  ASSERT_OK(cuLaunchHostFunc(nullptr, Gate::pass, &gate));
  ASSERT_OK(cuMemcpyHtoDAsync(words, &pageable, 4, nullptr));
  ASSERT_OK(cuMemcpyHtoDAsync(words + 4, pinned, 4, nullptr));
  pageable = *pinned = 2;
  gate.open();
  unsigned back[2] = {};
  ASSERT_OK(cuMemcpyDtoHAsync(back, words, 8, nullptr)); // To pageable memory, so it waits.
  EXPECT_THAT(back, ElementsAre(1, 2));
}

TEST_F(Streams, AKernelMayWaitForOneInAnotherStream) {
  ASSERT_OK(launch("await_flag", {&words}, newStream(0)));
  ASSERT_OK(append(1, newStream(0)));
  EXPECT_THAT(read(words), ElementsAre(1));
}

TEST_F(Streams, ManyThreadsCanShareOneStream) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  unsigned calls = 0;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      ASSERT_OK(cuCtxSetCurrent(context));
      for (int round = 0; round < 3000; ++round) {
        ASSERT_OK(cuLaunchHostFunc(nullptr, [](void* n) { ++*static_cast<unsigned*>(n); }, &calls));
        if (round % 100 == 0) read(words);
      }
    });
  }
  threads.clear();
  ASSERT_OK(cuCtxSynchronize());
  EXPECT_EQ(calls, 12000U);
}

TEST_F(Streams, AHostFunctionThatWaitsForItsOwnStreamIsRefused) {
  static CUstream stream = nullptr;
  stream = newStream(0);
  CUresult result = CUDA_SUCCESS;
  const auto wait = [](void* to) { *static_cast<CUresult*>(to) = cuStreamSynchronize(stream); };
  stderrOf([&] {
    ASSERT_OK(cuLaunchHostFunc(stream, wait, &result));
    ASSERT_OK(cuStreamSynchronize(stream));
  });
  EXPECT_EQ(result, CUDA_ERROR_NOT_PERMITTED);
}

TEST_F(Streams, KernelsPrintWhenTheProgramSynchronises) {
  EXPECT_EQ(stdoutOf([this] {
              ASSERT_OK(launch("greet"));
              std::puts("before");
              ASSERT_OK(cuStreamSynchronize(nullptr));
              std::puts("after");
            }),
            "before\nhi\nafter\n");
}

TEST_F(Streams, ALegacyCopyTakesItsTurnInTheContextOfItsMemory) {
  ASSERT_OK(cuLaunchHostFunc(newStream(CU_STREAM_DEFAULT), Gate::pass, &gate));
  ASSERT_OK(append(1));
  CUcontext other = nullptr;
  CUdeviceptr copy = 0;
  ASSERT_OK(cuCtxCreate(&other, nullptr, 0, 0));
  ASSERT_OK(cuMemAlloc(&copy, 4));
  ASSERT_OK(cuMemcpyPeer(copy, other, words, context, 4));
  EXPECT_EQ(cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
  ASSERT_OK(cuCtxPopCurrent(nullptr));
  ASSERT_OK(append(2));
  gate.open();
  EXPECT_THAT(read(copy), ElementsAre(1));
  EXPECT_THAT(read(words), ElementsAre(12));
  ASSERT_OK(cuCtxDestroy(other));
}

TEST_F(Streams, PrioritiesAreClampedAndStaleHandlesRefused) {
  CUstream stream = nullptr;
  int priority = 0;
  ASSERT_OK(cuStreamCreateWithPriority(&stream, 0, -100));
  ASSERT_OK(cuStreamGetPriority(stream, &priority));
  EXPECT_EQ(priority, -5);
  ASSERT_OK(cuStreamDestroy(stream));
  EXPECT_EQ(append(1, stream), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuStreamDestroy(CU_STREAM_LEGACY), CUDA_ERROR_INVALID_HANDLE);
}

} // namespace
} // namespace heddle::test
