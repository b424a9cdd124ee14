// Sends a tensor-core Call to its function under machine/matrix.
#include "machine/matrix/operations.h"
#include "machine/services/services.h"

#include <fmt/core.h>

namespace heddle::machine {
namespace {

[[gnu::cold, gnu::noinline]] bool refusePartOfWarp(const Operation& operation) {
  return operation.fail(
      static_cast<unsigned>(std::countr_zero(operation.lanes)), FaultKind::IllegalInstruction,
      fmt::format("a matrix instruction needs all 32 lanes of its warp, but has only {:#010x}; "
                  "none may have exited or taken another branch",
                  operation.lanes));
}

} // namespace

bool operateOnMatrices(const Operation& operation) {
  using enum ir::MatrixOp;
  const auto op = operation.inst.optionsAs<ir::MatrixOp>();
  if (operation.lanes != ~LaneMask{0} && op != BeginWarpgroups) return refusePartOfWarp(operation);
  switch (op) {
  case Multiply: multiplyRegisters(operation); break;
  case MultiplyQuarters: multiplyQuarters(operation); break;
  case MultiplyWarpgroup: return multiplyWarpgroup(operation);
  case LoadFragment:
  case StoreFragment: return moveFragment(operation);
  case LoadRows:
  case StoreRows: return moveRows(operation);
  case Transpose: transposeTile(operation); break;
  case BeginWarpgroups: beginWarpgroups(operation); break;
  }
  return true;
}

} // namespace heddle::machine
