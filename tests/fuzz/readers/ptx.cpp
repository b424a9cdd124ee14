#include "fuzz/readers.h"
#include "ir/verify.h"
#include "isa/lower.h"
#include "ptx/image.h"

namespace heddle {

void fuzz::ptx(std::string_view input) {
  using namespace heddle::ptx;
  std::vector<std::unique_ptr<Module>> modules;
  const Module& module =
      *modules.emplace_back(std::make_unique<Module>(std::string(input), "input"));
  const Program program(std::move(modules));
  for (const Variable& variable : module.variables()) module.initialiser(variable);
  for (const Function& function : module.functions()) {
    if (!function.isDefined()) continue;
    for (const Statement& statement : module.body(function))
      if (const auto* variable = std::get_if<Variable>(&statement)) module.initialiser(*variable);
  }
  // A kernel for a tool takes other paths, so an input's length decides which it is.
  const bool annotated = input.size() % 2 != 0;
  for (const std::string_view kernel : kernelNames(program))
    ir::verify(isa::lowerKernel(program, program.function(kernel), annotated).function);
}

} // namespace heddle
