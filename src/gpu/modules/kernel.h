// A kernel that the program launches on the real GPU, and the PTX that came with it.
#pragma once

#include "gpu/launch.h"
#include "isa/parameters.h"
#include "ptx/program.h"

#include <memory>
#include <string>

namespace heddle::gpu {

class Instance;

/// One for each function in each context. Safe to use from several threads.
class Kernel {
public:
  /// The launch's context must be current. Null if its function is not valid.
  static std::shared_ptr<Kernel> of(const Launch& launch);

  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel() = default;

  /// The launch's arguments, laid out as the kernel takes them. It needs no PTX.
  std::vector<std::byte> argumentsOf(const Launch& launch) const;
  /// False if the driver would refuse the launch for the way that it gives them.
  bool hasArguments(const Launch& launch) const;
  /// The size of the launch's clusters, as its attributes or the kernel's give it. Empty if neither
  /// does.
  std::optional<Dim3> clusterOf(const Launch& launch) const;
  /// Of a variable of its program in global or constant memory. Zero if the driver has none, as for
  /// a string literal.
  uint64_t addressOf(ptx::VariableSymbol variable) const;

  /// Whether the program has unloaded its module.
  bool isUnloaded() const;

  std::string name; ///< Mangled.
  Context context;
  CUfunction function = nullptr; ///< Never a CUkernel.
  isa::ParameterLayout parameters;

  /// Null if it has no PTX that this GPU can run. Then `whyNoPtx` says so, and what would add it.
  std::shared_ptr<const ptx::Program> program;
  ptx::FunctionSymbol entry;
  std::string whyNoPtx;

  std::shared_ptr<Instance> instance; ///< Its module. Null if nothing was seen to load it.

private:
  friend class Registry;

  /// Finds the rest, given its name, function and instance.
  void complete();

  /// Where the driver looks for each parameter in a launch's `extra` buffer.
  isa::ParameterLayout packed_;
};

} // namespace heddle::gpu
