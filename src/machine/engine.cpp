#include "machine/engine.h"

#include "base/error.h"
#include "machine/block_scheduler.h"
#include "machine/device_runtime.h"
#include "machine/float_environment.h"
#include "machine/kernel.h"
#include "machine/observer.h"
#include "machine/supervisor.h"
#include "machine/watchdog.h"
#include "machine/worker_pool.h"

namespace heddle::machine {

using Clock = std::chrono::steady_clock;

struct Engine::State {
  EngineOptions options;
  Memory memory;
  std::atomic<uint32_t> grids = 0;
  std::mutex mutex, workersMutex;
  std::shared_ptr<Compiler> compiler;
  std::map<int, WorkerPool> workers; ///< By priority.

  WorkerPool& workersFor(int priority) {
    const std::lock_guard lock(workersMutex);
    return workers[priority];
  }

  std::shared_ptr<Compiler> loadCompiler() {
    const std::lock_guard lock(mutex);
    if (!options.makeCompiler) fail(ErrorKind::Unsupported, "this build has no JIT");
    if (!compiler) compiler = options.makeCompiler();
    return compiler;
  }

  /// The time limit again, but enough for an ordinary kernel however short that is.
  std::chrono::milliseconds patienceWithCompiler() const {
    constexpr std::chrono::milliseconds least(2000);
    return options.timeout.count() == 0 ? options.timeout : std::max(options.timeout, least);
  }

  std::optional<Fault> runGrid(const Launch& launch, Supervisor& supervisor, DeviceRuntime& runtime,
                               Clock::time_point& deadline) {
    Observer* tool = supervisor.observer();
    if (!tool)
      return runGrid(launch, launch.kernel->executable(), nullptr, supervisor, runtime, deadline);
    const auto [executable, instrumentation] = launch.kernel->executable(*tool);
    Launch watched = launch;
    const auto observer = tool->watch(watched, instrumentation, executable.symbols(), memory);
    return runGrid(watched, executable, observer.get(), supervisor, runtime, deadline);
  }

  std::optional<Fault> runGrid(const Launch& launch, Executable& executable, GridObserver* observer,
                               Supervisor& supervisor, DeviceRuntime& runtime,
                               Clock::time_point& deadline) {
    TieredCode& code = executable.codeFor(
        launch.block, options.tier, {[this] { return loadCompiler(); }, patienceWithCompiler()});

    // Compiling before the first block does not count against the time limit.
    const Clock::time_point beforeCompiling = Clock::now();
    code.prepareFor(launch);
    code.best();
    deadline += Clock::now() - beforeCompiling;

    const auto release = [this](std::byte* start) { memory.release(start); };
    constexpr size_t workspaceBytes = 64;
    const std::unique_ptr<std::byte, decltype(release)> workspace(
        launch.cooperative ? memory.place(Purpose::Internal, "a grid's barrier", workspaceBytes)
                           : nullptr,
        release);
    if (workspace) std::memset(memory.forDevice(workspace.get()), 0, workspaceBytes);

    GridRun grid(launch, {options, memory, supervisor, runtime, executable.symbols(),
                          reinterpret_cast<uint64_t>(workspace.get()), ++grids, observer});
    const std::stop_callback onStop(supervisor.stopToken(), [&grid] { grid.cancel(); });
    std::optional<Watchdog> watchdog;
    if (options.timeout.count() != 0) watchdog.emplace(grid, deadline);
    // A chain of short grids could each end before its watchdog woke.
    if (watchdog && Clock::now() > deadline) grid.expire();
    const uint64_t threads =
        grid.isRepeatable() ? 1 : std::min<uint64_t>(options.threads, grid.unclaimedClusters());
    workersFor(supervisor.priority()).share(threads - 1, [&] { runBlocks(grid, code); });
    watchdog.reset();
    return grid.finish();
  }
};

Engine::Engine(EngineOptions options) : state_(std::make_unique<State>()) {
  state_->options = std::move(options);
}

Engine::~Engine() = default;

Memory& Engine::memory() { return state_->memory; }

std::optional<Fault> Engine::run(const Launch& launch, Supervisor& supervisor) {
  // The scout and the compiler compute too, and the program may have asked for traps.
  const DefaultFloatEnvironment environment;
  DeviceRuntime runtime(launch, state_->memory);
  Clock::time_point deadline = Clock::now() + state_->options.timeout;
  std::optional<Fault> fault = state_->runGrid(launch, supervisor, runtime, deadline);
  while (!fault) {
    const std::optional<DeviceRuntime::Work> work = runtime.next();
    if (!work || supervisor.stopToken().stop_requested()) break;
    if (const auto* transfer = std::get_if<DeviceRuntime::Transfer>(&*work))
      (*transfer)();
    else
      fault = state_->runGrid(std::get<Launch>(*work), supervisor, runtime, deadline);
  }
  return fault;
}

} // namespace heddle::machine
