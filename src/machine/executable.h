// A lowered kernel, and the choice of the tier that runs it.
#pragma once

#include "base/dim3.h"
#include "base/settings.h"
#include "machine/compiler.h"
#include "machine/interpreter.h"
#include "machine/scout.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <mutex>

namespace heddle::machine {

struct CompilerSource {
  /// Returns the JIT, loading it if need be. Throws Error if there is none.
  std::function<std::shared_ptr<Compiler>()> load;
  /// How long a launch waits for it before going on in the interpreter. Zero is no limit.
  std::chrono::milliseconds patience{0};
};

/// The code for one block size. It starts out interpreted, and is compiled once interpreting has
/// cost, or is about to cost, what compiling would.
class TieredCode {
public:
  TieredCode(const Interpreter& interpreter, Dim3 block, Tier tier, CompilerSource compiler);

  /// For the next block. With the JIT forced, this compiles or throws.
  const Code& best() {
    const Code* code = best_.load(std::memory_order_acquire);
    return code ? *code : compileNow();
  }

  bool mayYield() const { return mayYield_; }
  bool wantsTimes() const { return undecided_.load(std::memory_order_relaxed); }

  /// A block never changes tier, so this compiles before the first if it looks to be a long one.
  void prepareFor(const Launch& launch);

  /// Notes the time that a block took, with `blocksLeft` like it to come. May compile.
  void charge(std::chrono::nanoseconds time, uint64_t blocksLeft);

private:
  const Code& compileNow();
  void compile(Compiler::Effort effort);
  std::unique_ptr<Code> compileAside(Compiler::Effort effort);
  void expect(double seconds);

  const Interpreter& interpreter_;
  Dim3 block_;
  CompilerSource compiler_;
  Scout scout_;
  bool mayYield_ = false;
  double lookUpSeconds_ = 0, compileSeconds_ = 0; ///< Estimates.

  std::atomic<const Code*> best_;
  std::atomic<bool> undecided_;
  std::atomic<int64_t> nanoseconds_ = 0, blocks_ = 0;
  std::mutex mutex_;
  bool triedCache_ = false;
  std::unique_ptr<Code> compiled_;
  std::future<std::unique_ptr<Code>> overdue_; ///< A compilation that has outlasted the patience.
};

class Executable {
public:
  Executable(ir::Function function, std::vector<uint64_t> symbols)
      : function_(std::move(function)), symbols_(std::move(symbols)), interpreter_(function_) {}

  const ir::Function& function() const { return function_; }
  const uint64_t* symbols() const { return symbols_.data(); }

  TieredCode& codeFor(Dim3 block, Tier tier, const CompilerSource& compiler);

private:
  ir::Function function_;
  std::vector<uint64_t> symbols_;
  Interpreter interpreter_;
  std::mutex mutex_;
  std::map<Dim3, TieredCode> variants_;
};

} // namespace heddle::machine
