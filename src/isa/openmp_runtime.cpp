#include "isa/openmp_runtime.h"

#include "isa/function_pointers.h"

#include <set>

namespace heddle::isa {
namespace {

constexpr std::string_view scheduler = "gomp_barrier_handle_tasks";

/// The body of a construct. Its address goes to the runtime alone, and does not outlast the kernel.
bool isOutlined(ptx::FunctionSymbol function) {
  return function->name.find("$_omp_fn$") != std::string_view::npos ||
         function->name.find("$_omp_cpyfn$") != std::string_view::npos;
}

/// The functions that these name, and that those name in turn, short of the scheduler.
std::set<const ptx::Function*> reachedFrom(const ptx::Program& program,
                                           std::vector<ptx::FunctionSymbol> work) {
  std::set<const ptx::Function*> reached;
  while (!work.empty()) {
    const ptx::FunctionSymbol function = work.back();
    work.pop_back();
    if (!function || !function->isDefined() || function->name == scheduler ||
        !reached.insert(function.entity).second)
      continue;
    for (const ptx::Statement& statement : function.module->body(*function.entity)) {
      const auto* instruction = std::get_if<ptx::Instruction>(&statement);
      if (!instruction || (instruction->opcode != "call" && instruction->opcode != "mov")) continue;
      for (const ptx::Operand& operand : instruction->operands)
        if (operand.kind == ptx::Operand::Name && !operand.name.starts_with('%'))
          work.push_back(program.function(operand.name, *function.module));
    }
  }
  return reached;
}

} // namespace

bool isGccOpenMp(const ptx::Module& module) { return module.variable("__nvptx_uni") != nullptr; }

OpenMpRuntime::OpenMpRuntime(const ptx::Program& program, ptx::FunctionSymbol kernel)
    : targets_(addressTakenFunctions(program)) {
  std::vector<ptx::FunctionSymbol> roots = targets_;
  std::erase_if(roots, isOutlined);
  roots.push_back(kernel);
  const std::set<const ptx::Function*> reached = reachedFrom(program, std::move(roots));
  // The body of the target region itself goes straight from the kernel to its call.
  std::erase_if(targets_, [&](ptx::FunctionSymbol function) {
    return !reached.contains(function.entity) || function->name.ends_with("$impl");
  });
  for (const ptx::Function* function : reached)
    hasTasks_ |=
        function->name.starts_with("GOMP_task") || function->name == "gomp_create_target_task";
}

bool OpenMpRuntime::neverCalls(const ptx::Function& function) const {
  return !hasTasks_ && function.name == scheduler;
}

} // namespace heddle::isa
