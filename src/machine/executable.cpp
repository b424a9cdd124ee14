#include "machine/executable.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/log.h"
#include "base/log_once.h"
#include "base/signals.h"
#include "ir/graph.h"

#include <cmath>
#include <thread>

namespace heddle::machine {
namespace {

// What the JIT costs on a typical core: to load it and look in its cache, and then to compile.
constexpr double lookUpSeconds = 0.01, fixedSeconds = 0.03;
constexpr double secondsPerOperation = 0.0001, secondsPerAccess = 0.002;
// The register allocator weighs every value against every call, and an unrolled GEMM has thousands.
constexpr double secondsPerCallAndBuffer = 2e-6;
// Even a look in the cache analyses each block once for every loop around it. Calls that return to
// many places nest loops by the hundred.
constexpr double secondsPerBlockAndLoop = 1e-5;
// Each yield is another way into its loop, and LLVM is slow on a kernel with dozens, as GCC's
// OpenMP runtime gives: its 37 take twelve times as long, and the 18 of CUB's scan hardly longer.
constexpr double manyYields = 16;
// One operation for a warp, as a mean over arithmetic and memory.
constexpr double secondsToInterpret = 15e-9;

} // namespace

TieredCode::TieredCode(const Interpreter& interpreter, Dim3 block, Tier tier,
                       CompilerSource compiler)
    : interpreter_(interpreter), block_(block), compiler_(std::move(compiler)),
      scout_(interpreter.function()), compileSeconds_(fixedSeconds),
      best_(tier == Tier::Jit ? nullptr : &interpreter), undecided_(tier == Tier::Auto) {
  const ir::Function& function = interpreter.function();
  double calls = 0, buffers = 0, yields = 0;
  function.forEach([&](ir::BlockId, ir::Value value) {
    const ir::Op op = function[value].op;
    yields += op == ir::Op::Yield;
    compileSeconds_ += op == ir::Op::Load || op == ir::Op::Store || op == ir::Op::Probe
                           ? secondsPerAccess
                           : secondsPerOperation;
    if (op != ir::Op::Call) return;
    calls += 1;
    buffers += static_cast<double>(function[value].operands.size() + function[value].count);
  });
  compileSeconds_ += calls * buffers * secondsPerCallAndBuffer;
  mayYield_ = yields != 0;
  compileSeconds_ *= std::max(1.0, std::pow(yields / manyYields, 3));
  double analysis = 0;
  for (const ir::Loop loop : ir::findLoops(function))
    analysis += secondsPerBlockAndLoop * (loop.latch - loop.header);
  lookUpSeconds_ = lookUpSeconds + analysis;
  compileSeconds_ += analysis;
}

const Code& TieredCode::compileNow() {
  const std::lock_guard lock(mutex_);
  if (!best_) compile(Compiler::Effort::Compile);
  return *best_;
}

void TieredCode::compile(Compiler::Effort effort) {
  compiled_ = compiler_.patience.count() == 0
                  ? compiler_.load()->compile(interpreter_.function(), block_, effort)
                  : compileAside(effort);
  if (!compiled_) return;
  best_.store(compiled_.get(), std::memory_order_release);
  undecided_ = false;
}

// LLVM cannot be stopped. So it gets a thread, and copies of all that it needs, and may be left to
// it.
std::unique_ptr<Code> TieredCode::compileAside(Compiler::Effort effort) {
  if (overdue_.valid())
    return overdue_.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? overdue_.get()
                                                                                   : nullptr;
  std::packaged_task task([compiler = compiler_.load(), function = interpreter_.function(),
                           block = block_,
                           effort] { return compiler->compile(function, block, effort); });
  std::future<std::unique_ptr<Code>> result = task.get_future();
  {
    const SignalsBlocked blocked;
    std::thread(std::move(task)).detach();
  }
  if (result.wait_for(compiler_.patience) == std::future_status::ready) return result.get();

  logOnce(logNote, "a kernel is slow to compile, so with --timeout it runs in the interpreter "
                   "until the JIT has finished");
  overdue_ = std::move(result);
  best_ = &interpreter_;
  undecided_ = true;
  return nullptr;
}

void TieredCode::charge(std::chrono::nanoseconds time, uint64_t blocksLeft) {
  const double spent = 1e-9 * static_cast<double>(nanoseconds_ += time.count());
  const auto blocks = static_cast<double>(++blocks_);
  // The first moments go to page faults, and say little about the rest.
  constexpr double warmUp = 0.001;
  const double expected = spent * (1 + static_cast<double>(blocksLeft) / blocks);
  // Often only a grid's first blocks have work, so a forecast counts for just so much.
  constexpr double farthest = 3;
  if (spent >= warmUp) expect(std::min(expected, std::max(farthest * spent, lookUpSeconds_)));
}

void TieredCode::prepareFor(const Launch& launch) {
  if (!wantsTimes()) return;
  const double each = secondsToInterpret * static_cast<double>(ceilDiv(block_.volume(), warpSize));
  const auto enough = static_cast<uint64_t>(compileSeconds_ / each);
  expect(each * static_cast<double>(scout_.countOperations(launch, enough)));
}

void TieredCode::expect(double seconds) {
  if (seconds < lookUpSeconds_) return;
  // One thread compiles while the others go on interpreting.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const bool worthCompiling = seconds >= compileSeconds_;
  if (!lock || !undecided_ || (triedCache_ && !worthCompiling && !overdue_.valid())) return;
  triedCache_ = true;
  try {
    compile(worthCompiling ? Compiler::Effort::Compile : Compiler::Effort::CacheOnly);
  } catch (const Error& error) {
    undecided_ = false;
    logOnce(logWarning,
            fmt::format("{}\n  going on in the interpreter, which is slower", error.what()));
  }
}

TieredCode& Executable::codeFor(Dim3 block, Tier tier, const CompilerSource& compiler) {
  const std::lock_guard lock(mutex_);
  return variants_.try_emplace(block, interpreter_, block, tier, compiler).first->second;
}

} // namespace heddle::machine
