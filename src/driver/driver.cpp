#include "driver/driver.h"

#include "base/log.h"
#include "base/log_once.h"
#include "base/ranks.h"
#include "check/host/host_touches.h"
#include "clients/folder.h"
#include "driver/checked_memory.h"
#include "driver/checked_order.h"
#include "driver/context.h"
#include "driver/module.h"
#include "driver/profiled.h"
#include "driver/threads.h"
#include "driver/visible_devices.h"
#include "machine/jit_library.h"
#include "machine/two_views.h"
#include "models/identity.h"

#include <algorithm>
#include <cstdlib>
#include <pthread.h>

namespace heddle::driver {
namespace {

/// Profiled kernels are slower, and are wanted even if the program takes no result from them.
constexpr std::chrono::seconds patienceAtExit{1}, patienceOfProfiler{30};

std::atomic<Driver*> instance = nullptr;
bool forked = false;

// Kernels must not run on while the program's memory and the JIT's are torn down, but one that
// never ends must not hold up the exit either.
void settleAtExit() {
  if (forked || onDriverThread()) return;
  Driver& driver = *instance;
  const auto contexts = driver.contexts.select([](const Context&) { return true; });
  const auto endsBy = [](const Context& context, Clock::time_point deadline) {
    return std::ranges::all_of(context.unfinished(), [&](const Milestone& milestone) {
      return milestone.progress->await(milestone.ticket, deadline);
    });
  };
  const auto deadline =
      Clock::now() + (driver.settings.profile ? patienceOfProfiler : patienceAtExit);
  for (const auto& context : contexts) {
    if (endsBy(*context, deadline)) continue;
    context->setFault(CUDA_ERROR_DEINITIALIZED);
    logOnce(logWarning, "the program exits while the GPU is still working, so that work is "
                        "dropped; call cudaDeviceSynchronize to wait for it");
  }
  for (const auto& context : contexts) endsBy(*context, deadline + patienceAtExit);
}

// Runs after the program's global destructors, which may yet synchronise.
[[gnu::destructor]] void mentionLostOutput() {
  if (instance != nullptr && !forked && instance.load()->output.waiting())
    logNote("what kernels printed last is not shown, as on a GPU, because the program exits "
            "without synchronising; call cudaDeviceSynchronize first");
}

// A handler that is set this late runs after the destructors of all other libraries.
[[gnu::destructor]] void scheduleLeakCheck() {
  if (instance != nullptr && !forked && instance.load()->lifetimes)
    on_exit(checkLeaksAtExit, nullptr);
}

/// Whether it stands in for NVIDIA's driver under a checker, which protects the host's pages.
bool isUnderGpuChecker(const Settings& settings) {
  return !settings.check && !settings.profile && Settings::fromEnvironment().check;
}

machine::EngineOptions engineOptions(const Settings& settings, const models::Model& model) {
  machine::EngineOptions options;
  options.tier = settings.tier;
  options.threads = settings.threads;
  options.timeout = settings.timeout;
  options.makeCompiler = machine::compilerFactory(
      settings.check || settings.profile || isUnderGpuChecker(settings), settleAtExit);
  options.shuffle = settings.shuffle;
  options.multiprocessors = model.multiprocessors;
  options.threadsPerMultiprocessor = model.threadsPerMultiprocessor;
  options.blocksPerMultiprocessor = model.blocksPerMultiprocessor;
  options.clockKilohertz = model.clockKilohertz;
  return options;
}

std::unique_ptr<check::Order> makeOrder(check::Checker* checker, machine::Memory& memory,
                                        bool pageable) {
  if (checker == nullptr || !(checker->settings.race || checker->settings.memory)) return nullptr;
  return std::make_unique<check::Order>(
      *checker, std::bind_front(&machine::Memory::protectFromHost, &memory), pageable);
}

void awaitWork(const Context& context, bool promised) {
  const std::vector<Milestone> milestones = context.unfinished();
  for (const Milestone& milestone : milestones) milestone.await();
  if (promised) noteWaited(milestones);
}

bool isOne(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

} // namespace

Driver::Driver(Settings chosen, const models::Model& model, const std::vector<unsigned>& visible)
    : settings(std::move(chosen)), launchesBlock(isOne("CUDA_LAUNCH_BLOCKING")),
      checker(settings.check ? std::make_unique<check::Checker>(*settings.check) : nullptr),
      engine(engineOptions(settings, model)),
      lifetimes(checker ? std::make_unique<check::Lifetimes>(*checker, engine.memory()) : nullptr),
      order(makeOrder(checker.get(), engine.memory(), settings.pageable)),
      hostTouches(checker && checker->settings.race ? std::make_unique<check::HostTouches>(
                                                          *order, checker->regions, engine.memory())
                                                    : nullptr),
      allocations(engine.memory(), [this](size_t bytes) { pools.reclaim(bytes); }) {
  if (settings.profile) beginProfiling(settings, engine.memory());
  if (isUnderGpuChecker(settings)) engine.memory().beginChecking(machine::onlyTwoViews());
  if (settings.pageable) engine.memory().exposeHost();
  for (const unsigned index : visible)
    devices.push_back(std::make_unique<Device>(devices.size(), index, model));
  for (const auto& device : devices) contexts.add(device->primary());
  if (settings.reportFolder) activity.emplace(*settings.reportFolder);
}

void Driver::initialise() {
  if (instance == nullptr) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (instance != nullptr) return;
    leaveDefaultBinding();
    const Settings settings = Settings::ofVirtualGpu();
    const models::Model& model = models::findModel(settings.device);
    const unsigned count = models::gpuCount(model, settings);
    instance = new Driver(settings, model, visibleDevices(model, count));
    clients::holdClientsFolder();
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    std::atexit(settleAtExit);
  }
  get();
}

Driver& Driver::get() {
  Driver* driver = instance;
  require(driver != nullptr, CUDA_ERROR_NOT_INITIALIZED);
  if (forked) {
    logOnce(logError, "CUDA cannot be used in a process forked after CUDA was initialised; fork "
                      "first, or start a new program (in Python, the \"spawn\" start method)");
    refuse(CUDA_ERROR_NOT_INITIALIZED);
  }
  return *driver;
}

Driver* Driver::ifUsable() { return forked ? nullptr : instance.load(); }

Device& Driver::device(CUdevice ordinal) const {
  require(static_cast<size_t>(ordinal) < devices.size(), CUDA_ERROR_INVALID_DEVICE);
  return *devices[ordinal];
}

void Driver::awaitAll(bool promised) const {
  for (const auto& context : contexts.select([](const Context&) { return true; }))
    awaitWork(*context, promised);
}

void Driver::awaitUsersOf(const Allocation& allocation) const {
  if (!allocation.endsWithContext()) return awaitAll(false);
  allocation.context->synchronize();
  if (devices.size() == 1 && allocation.kind == MemoryKind::Device) return;
  for (const auto& other : contexts.select([](const Context&) { return true; }))
    if (allocation.kind != MemoryKind::Device || other->hasPeer(*allocation.context))
      awaitWork(*other, true);
}

Allocations::Pointer Driver::allocationAt(CUdeviceptr address) {
  if (auto found = allocations.find(address)) return found;
  if (!engine.memory().inTable(address, 1) || allocations.recentlyFreed(address)) return nullptr;
  // A kernel may have passed the host the address of a variable that the host never asked for.
  for (const auto& module : modules.select([](const Module&) { return true; }))
    module->publishVariables();
  return allocations.find(address);
}

} // namespace heddle::driver
