// The order of the passes.
#include "ir/passes.h"

#include "ir/shapes.h"
#include "ir/verify.h"

namespace heddle::ir {
namespace {

void substituteBlockSize(Function& function, Dim3 block) {
  std::vector<std::pair<Value, Value>> known;
  const auto fix = [&](SpecialRegister which, uint32_t value) {
    known.emplace_back(function.leaf(Op::Special, Type::I32, uint64_t(which)),
                       function.constant(Type::I32, value));
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    fix(along(SpecialRegister::BlockSizeX, axis), block[axis]);
    if (block[axis] == 1) fix(along(SpecialRegister::ThreadX, axis), 0);
  }
  function.forEach([&](BlockId, Value value) {
    for (Value& operand : function[value].operands)
      for (const auto& [special, constant] : known)
        if (operand == special) operand = constant;
  });
}

} // namespace

void prepare(Function& function) {
  orderBlocks(function);
  buildSsa(function);
  simplify(function);
  fuseMultiplyAdds(function);
  flushTinyResults(function);
  sinkNanCanonicalisation(function);
  insertYields(function);
  removeDeadCode(function);
  verify(function);
}

Function specialised(Function function, Dim3 block, unsigned width) {
  substituteBlockSize(function, block);
  simplify(function);
  closeLoops(function);
  rebaseInductions(function, Shapes(function, block, width));
  joinAccesses(function, Shapes(function, block, width));
  splitAddresses(function, Shapes(function, block, width));
  removeDeadCode(function);
  closeLoops(function);
  verify(function);
  return function;
}

} // namespace heddle::ir
