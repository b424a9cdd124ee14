// Instructions that the machine does for compiled code.
#include "ir/matrix.h"
#include "jit/emit/operations.h"

#include <llvm/IR/IntrinsicInst.h>

namespace heddle::jit {
namespace {

using ir::Op;

/// Where an earlier matrix Call in this block left `vector`, or null. That memory's life now needs
/// to end later, so the end is added to `ends`.
Value* placeOfTile(Value* vector, llvm::SmallVectorImpl<llvm::Instruction*>& ends) {
  auto* load = llvm::dyn_cast<llvm::LoadInst>(vector);
  if (!load || !load->hasMetadata("tile")) return nullptr;
  for (llvm::User* user : load->getPointerOperand()->stripInBoundsConstantOffsets()->users())
    if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
        marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_end)
      ends.push_back(marker);
  return load->getPointerOperand();
}

/// Tiles mostly go from one matrix Call to another, so they stay in memory and go by address.
llvm::SmallVector<Value*> emitMatrixCall(Gang& g, Values& values, ir::Value value) {
  const ir::Inst& inst = g.plan.function[value];
  const auto op = inst.optionsAs<ir::MatrixOp>();
  const auto isUniform = [&](size_t i) { return values.shape(inst.operands[i]).isUniform(); };
  const bool hasOneAddress =
      (op == ir::MatrixOp::LoadFragment || op == ir::MatrixOp::StoreFragment) && isUniform(0) &&
      isUniform(1);
  llvm::SmallVector<Value*> places, results;
  llvm::SmallVector<llvm::Instruction*> ends;
  for (const ir::Value operand : inst.operands) {
    Value* lanes =
        hasOneAddress && places.size() < 2 ? values.held(operand) : values.vector(operand);
    Value* place = placeOfTile(lanes, ends);
    if (!place) g.store(lanes, place = g.buffer(places.size()));
    places.push_back(place);
  }
  const size_t count = inst.type == ir::Type::Void ? 0 : inst.count;
  auto* tiles = new llvm::AllocaInst(
      llvm::ArrayType::get(g.getInt8Ty(), inst.count * sizeof(ir::Lanes)), 0, nullptr,
      llvm::Align(alignof(ir::Lanes)), "tiles", g.code.getEntryBlock().begin());
  g.CreateLifetimeStart(tiles);
  Value* table = g.buffer(places.size());
  for (size_t i = 0; i < count; ++i)
    places.push_back(g.CreateConstInBoundsGEP1_64(g.getInt8Ty(), tiles, i * sizeof(ir::Lanes)));
  for (size_t i = 0; i < places.size(); ++i) g.store(places[i], g.at(table, i * sizeof(void*)));

  // The slow path would save and restore every register.
  llvm::Type *pointer = g.getPtrTy(), *word = g.getInt32Ty();
  g.returnUnless(g.CreateIsNotNull(g.CreateCall(
      llvm::FunctionType::get(g.getInt8Ty(), {pointer, word, word, word, pointer, word}, false),
      g.blockField(pointer, offsetof(machine::BlockFrame, callOutForTiles)),
      {g.blockFrame, g.getInt32(value), g.firstThread, g.active, table,
       g.getInt32(hasOneAddress)})));
  for (Value* place : llvm::ArrayRef(places).take_back(count)) {
    llvm::LoadInst* load = g.CreateLoad(g.vectorOf(g.typeOf(inst.type)), place);
    load->setAlignment(tiles->getAlign());
    load->setMetadata("tile", llvm::MDNode::get(g.getContext(), {}));
    results.push_back(load);
  }
  llvm::Instruction* last = g.CreateLifetimeEnd(tiles);
  for (llvm::Instruction* end : ends) end->moveBefore(last);
  return results;
}

} // namespace

llvm::SmallVector<Value*> emitCallOut(Gang& gang, Values& values, ir::Value value) {
  const ir::Inst& inst = gang.plan.function[value];
  if (inst.op == Op::Call && inst.kind<ir::Service>() == ir::Service::Matrix)
    return emitMatrixCall(gang, values, value);
  llvm::SmallVector<Value*> operands, results;
  for (const ir::Value operand : inst.operands) operands.push_back(values.vector(operand));
  gang.callOut(value, operands);
  for (size_t i = 0; i < inst.count && inst.type != ir::Type::Void; ++i)
    results.push_back(
        gang.load(gang.vectorOf(gang.typeOf(inst.type)), gang.buffer(operands.size() + i)));
  return results;
}

} // namespace heddle::jit
