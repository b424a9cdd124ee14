// A kernel of a loaded program: what the driver needs to launch it, and the code that runs it.
#pragma once

#include "isa/parameters.h"
#include "ptx/program.h"

#include <cstdint>
#include <memory>
#include <string_view>

namespace heddle::machine {

class Executable;
class Instrumentation;
class Observer;
class Variables;

struct KernelResources {
  uint32_t sharedBytes = 0; ///< Static only.
  uint32_t localBytes = 0;
  uint32_t constantBytes = 0;
  uint32_t registers = 0; ///< An estimate, from the values that are live at once.
  bool prints = false, usesHeap = false;
};

/// Safe to use from several threads.
class Kernel {
public:
  Kernel(std::shared_ptr<Variables> variables, ptx::FunctionSymbol entry);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  std::string_view name() const { return entry_->name; }
  /// Its header has the launch bounds, and its module the PTX target.
  ptx::FunctionSymbol entry() const { return entry_; }
  const ptx::Program& program() const;
  const isa::ParameterLayout& parameters() const { return parameters_; }

  /// Both lower the kernel on first use. They throw Error{InvalidPtx} or Error{Unsupported}, which
  /// names the instruction, the kernel and the source line.
  KernelResources resources();
  Executable& executable();
  /// The same with a tool's probes.
  std::pair<Executable&, Instrumentation&> executable(Observer& tool);

  /// The address of a copy of `text` in device memory, which lasts as long as the program.
  uint64_t deviceString(std::string_view text);

  /// The kernel that a function pointer names in the program of `root`; null if there is none.
  friend std::shared_ptr<Kernel> kernelAt(const std::shared_ptr<Kernel>& root, uint64_t address);

private:
  struct State;
  ptx::FunctionSymbol entry_;
  isa::ParameterLayout parameters_;
  std::unique_ptr<State> state_;
};

} // namespace heddle::machine
