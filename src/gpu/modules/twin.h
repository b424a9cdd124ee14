// A kernel's twin: a copy with probes, in a module of its own, that uses the original's variables.
// The program's own module and handles stay as they are.
#pragma once

#include "gpu/modules/kernel.h"
#include "gpu/rewrite/draft.h"

#include <span>

namespace heddle::gpu {

/// Compiled on first use, and cached on disk. Safe to use from several threads.
class Twin {
public:
  /// It keeps what it needs of the draft, and throws what `Draft::text` does. `registers` is about
  /// what a thread should have: with no limit, it would get all that the rarest probe can use.
  Twin(std::shared_ptr<Kernel> original, const Draft& draft, uint32_t registers = 255);
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;
  ~Twin();

  /// Compiles whatever form the launch needs, such as one with fewer registers. Gives the dynamic
  /// shared memory that it could have beyond the launch's own, or nothing if the launch is invalid
  /// in itself. Throws Error{Unsupported}, with the reason, if only the original can make it.
  std::optional<uint32_t> prepare(const Launch& launch);

  struct Arguments {
    std::span<const std::byte> own;   ///< The program's.
    std::span<const std::byte> added; ///< The tool's: see Draft::reserve.
    uint32_t extraSharedBytes = 0;    ///< They follow the launch's dynamic shared memory.
    /// For each of the draft's variables in global memory, where it is to be. Empty for where it
    /// is.
    std::span<const uint64_t> variables;
  };

  /// After `prepare`. In the launch's stream, with its attributes. If it fails nothing has run, and
  /// the program's own call will give the error that the program should see, if any.
  CUresult launch(const Launch& launch, const Arguments& arguments);

  /// Of one of the draft's variables: the original's, or the twin's own if the original has none.
  /// Throws Error if that cannot be made, which `prepare` would have.
  uint64_t addressOf(ptx::VariableSymbol variable);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace heddle::gpu
