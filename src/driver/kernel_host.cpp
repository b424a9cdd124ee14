#include "driver/kernel_host.h"

#include "driver/context.h"
#include "driver/driver.h"
#include "driver/kernel_call.h"
#include "driver/module.h"
#include "machine/host.h"

namespace heddle::driver {
namespace {

using KernelPointer = std::shared_ptr<machine::Kernel>;

template <class Ask> auto unlessRefused(Ask ask) {
  std::optional<decltype(ask())> answer;
  guarded([&] { answer = ask(); });
  return answer;
}

class KernelHost final : public machine::Host {
public:
  explicit KernelHost(std::shared_ptr<Function> root)
      : root_(std::move(root)), context_(root_->context()), heap_(context_.heap()) {}

  machine::Heap& heap() override { return *heap_; }
  uint64_t heapBytes() override { return context_.limit(CU_LIMIT_MALLOC_HEAP_SIZE); }

  uint64_t mostPendingLaunches() override {
    return context_.limit(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT);
  }
  uint32_t device() override { return context_.device().ordinal(); }
  uint32_t deviceCount() override { return Driver::get().devices.size(); }
  uint32_t cachePreference() override { return context_.preferences().cache; }

  std::optional<uint32_t> deviceAttribute(uint32_t which, uint32_t device) override {
    if (which >= CU_DEVICE_ATTRIBUTE_MAX) return std::nullopt;
    return unlessRefused([&] {
      return Driver::get().device(device).attribute(static_cast<CUdevice_attribute>(which));
    });
  }

  std::optional<uint64_t> limit(uint32_t which) override {
    if (which >= CU_LIMIT_MAX) return std::nullopt;
    return unlessRefused([&] { return context_.limit(static_cast<CUlimit>(which)); });
  }

  machine::FunctionAttributes attributes(const KernelPointer& kernel) override {
    const auto function = functionOf(kernel);
    const machine::KernelResources resources = kernel->resources();
    return {resources.sharedBytes,
            resources.constantBytes,
            resources.localBytes,
            function->attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            function->attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
            function->attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION),
            function->attribute(CU_FUNC_ATTRIBUTE_BINARY_VERSION)};
  }

  uint32_t activeBlocks(const KernelPointer& kernel, uint32_t threads,
                        uint64_t dynamicSharedBytes) override {
    return functionOf(kernel)->activeBlocks(threads, dynamicSharedBytes);
  }

  std::optional<machine::Launch> prepare(const KernelPointer& kernel, Dim3 grid, Dim3 block,
                                         uint32_t dynamicSharedBytes) override {
    const KernelCall call{functionOf(kernel), {grid, block}};
    call.function->load(); // A kernel that cannot run fails its ancestor, and is not just refused.
    // The GPU does not hold a child to the kernel's opt-in for shared memory.
    if (uint64_t{dynamicSharedBytes} + kernel->resources().sharedBytes >
        context_.device().model().sharedBytesPerBlockOptIn)
      return std::nullopt;
    auto launch = unlessRefused([&] { return call.prepare(); });
    if (launch) launch->dynamicSharedBytes = dynamicSharedBytes;
    return launch;
  }

private:
  /// The program's own function, with the attributes that it has set, while its module is loaded.
  std::shared_ptr<Function> functionOf(const KernelPointer& kernel) {
    const auto known = unlessRefused(
        [&] { return Driver::get().modules.get(root_->module())->function(kernel->name()); });
    if (known && (*known)->kernel()->entry().entity == kernel->entry().entity) return *known;
    return std::make_shared<Function>(context_.shared_from_this(), root_->module(), kernel);
  }

  std::shared_ptr<Function> root_;
  Context& context_;
  std::shared_ptr<machine::Heap> heap_;
};

} // namespace

std::shared_ptr<machine::Host> hostFor(std::shared_ptr<Function> function) {
  return std::make_shared<KernelHost>(std::move(function));
}

} // namespace heddle::driver
