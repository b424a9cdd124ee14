#include "isa/lower.h"

#include "base/demangle.h"
#include "base/error.h"
#include "ir/passes.h"
#include "ir/print.h"
#include "isa/activation.h"
#include "isa/kernel_state.h"

namespace heddle::isa {

LoweredKernel lowerKernel(const ptx::Program& program, ptx::FunctionSymbol kernel, bool annotated) {
  KernelState state(program, annotated);
  const auto explain = [&](ErrorKind kind, const std::string& problem) {
    return Error(kind, fmt::format("kernel {} cannot run: {}", demangle(kernel->name), problem));
  };
  try {
    if (isGccOpenMp(*kernel.module)) state.openMp.emplace(program, kernel);
    Activation::lowerKernel(state, kernel);
    state.subroutines.finish();
    state.placeDynamicShared();
    ir::prepare(state.function);
  } catch (const InstructionError& error) {
    const ir::Origin& origin = state.function.origins[state.origin()];
    if (origin.text.empty()) throw explain(error.kind(), error.what());
    throw explain(error.kind(), error.what() + ir::placeAndText(origin));
  } catch (const Error& error) {
    throw explain(error.kind(), error.what());
  }
  return {std::move(state.function), std::move(state.symbols)};
}

} // namespace heddle::isa
