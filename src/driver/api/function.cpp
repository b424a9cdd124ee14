// Entry points that describe and tune kernels, and work out their occupancy.
#include "driver/current.h"
#include "driver/driver.h"
#include "driver/kernel_call.h"
#include "driver/library.h"

#include <algorithm>

using namespace heddle;
using namespace heddle::driver;

namespace {

std::shared_ptr<Function> functionOf(CUfunction handle) {
  return Driver::get().functions.get(handle);
}

/// Needs no current context.
std::shared_ptr<Function> functionOn(CUdevice device, CUkernel kernel) {
  const Driver& driver = Driver::get();
  return driver.kernels.get(kernel)->functionIn(*driver.device(device).primary());
}

void describeParameter(const Function& function, size_t index, size_t* offset, size_t* bytes) {
  const auto& slots = function.kernel()->parameters().slots;
  require(index < slots.size());
  given(offset) = slots[index].offset;
  storeIfWanted(bytes, slots[index].bytes);
}

std::shared_ptr<Function> forOccupancy(CUfunction handle, unsigned flags) {
  require(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  return functionFor(handle, currentContext());
}

KernelCall forClusters(CUfunction function, const CUlaunchConfig* config) {
  KernelCall call =
      describeCall(function, given(config), streamFor(given(config).hStream)->context());
  require(call.shape.block.volume() > 0);
  return call;
}

} // namespace

extern "C" {

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction function) {
  return guarded([&] { given(value) = functionOf(function)->attribute(which); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
  return guarded([&] { functionOf(function)->setAttribute(which, value); });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return guarded([&] {
    functionOf(function);
    requireKnown(config);
  });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
  return guarded([&] {
    functionOf(function);
    requireKnown(config);
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return guarded([&] { given(module) = functionOf(function)->module(); });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return guarded([&] { given(name) = functionOf(function)->name().c_str(); });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return guarded([&] { describeParameter(*functionOf(function), index, offset, bytes); });
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return guarded([&] {
    given(state) = functionOf(function)->loaded() ? CU_FUNCTION_LOADING_STATE_LOADED
                                                  : CU_FUNCTION_LOADING_STATE_UNLOADED;
  });
}

CUresult cuFuncLoad(CUfunction function) {
  return guarded([&] { functionOf(function)->load(); });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return guarded([&] {
    given(function) = Driver::get().kernels.get(kernel)->functionIn(currentContext())->handle();
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return guarded([&] { given(library) = Driver::get().kernels.get(kernel)->library().handle(); });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return guarded([&] { given(name) = Driver::get().kernels.get(kernel)->name().c_str(); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute which, CUkernel kernel,
                              CUdevice device) {
  return guarded([&] { given(value) = functionOn(device, kernel)->attribute(which); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute which, int value, CUkernel kernel,
                              CUdevice device) {
  return guarded([&] {
    const Driver& driver = Driver::get();
    driver.kernels.get(kernel)->setAttribute(driver.device(device), which, value);
  });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return guarded([&] {
    functionOn(device, kernel);
    requireKnown(config);
  });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return guarded([&] { describeParameter(*functionOn(0, kernel), index, offset, bytes); });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                              int threads, size_t sharedBytes,
                                                              unsigned flags) {
  return guarded([&] {
    require(threads > 0);
    given(blocks) = forOccupancy(function, flags)->activeBlocks(threads, sharedBytes);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t sharedBytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                              sharedBytes, CU_OCCUPANCY_DEFAULT);
}

// Of the block sizes that keep the most threads resident, the largest.
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, CUfunction handle,
                                                   CUoccupancyB2DSize sharedFor, size_t sharedBytes,
                                                   int limit, unsigned flags) {
  return guarded([&] {
    const auto function = forOccupancy(handle, flags);
    const models::Model& model = function->context().device().model();
    require(grid != nullptr && block != nullptr && limit >= 0);
    const int warp = model.warpSize;
    const int most = function->maxThreads();
    int bestThreads = 0;
    int bestBlocks = 0;
    for (int threads = limit > 0 ? std::min(limit, most) : most; threads > 0;
         threads = (threads - 1) / warp * warp) {
      const int blocks =
          function->activeBlocks(threads, sharedFor ? sharedFor(threads) : sharedBytes);
      if (blocks * threads <= bestBlocks * bestThreads) continue;
      bestThreads = threads;
      bestBlocks = blocks;
    }
    *grid = bestBlocks * model.multiprocessors;
    *block = bestThreads;
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize sharedFor, size_t sharedBytes,
                                          int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, sharedFor, sharedBytes,
                                                   limit, CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction handle, int blocks,
                                                 int threads) {
  return guarded([&] {
    const auto function = forOccupancy(handle, CU_OCCUPANCY_DEFAULT);
    const auto fits = [&](size_t shared) {
      return function->activeBlocks(threads, shared) >= static_cast<unsigned>(blocks);
    };
    require(blocks > 0 && threads > 0 && fits(0));
    size_t most = 0;
    for (size_t step = size_t{1} << 31; step > 0; step /= 2)
      if (fits(most + step)) most += step;
    given(bytes) = most;
  });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                      const CUlaunchConfig* config) {
  return guarded([&] {
    const KernelCall call = forClusters(function, config);
    given(clusters) = call.function->activeClusters(call.function->meaningOf(call.shape));
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction handle,
                                            const CUlaunchConfig* config) {
  return guarded([&] { given(blocks) = forClusters(handle, config).function->largestCluster(); });
}

} // extern "C"
