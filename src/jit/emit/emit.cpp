// The outside of a compiled kernel: one resumption of a warp, or the loops that run a whole block.
#include "jit/emit/emit.h"

#include "base/bits.h"
#include "jit/emit/areas.h"
#include "jit/emit/control.h"

#include <llvm/IR/Module.h>

namespace heddle::jit {
namespace {

using machine::Group;

llvm::Function& declare(llvm::Module& module, const char* name) {
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type *pointer = types.getPtrTy(), *word = types.getInt32Ty();
  auto* type = llvm::FunctionType::get(types.getInt1Ty(), {pointer, pointer, word, word}, false);
  llvm::Function& function =
      *llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  function.addRetAttr(llvm::Attribute::ZExt);
  function.addFnAttr(llvm::Attribute::NoUnwind);
  // A vector of whole addresses is an index from null.
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
  function.addFnAttr("no-builtins");
  function.addFnAttr("probe-stack", "inline-asm");
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("min-legal-vector-width", "512");
  return function;
}

void emitOneWarp(Gang& g) {
  Value* index = g.constantField(g.getInt32Ty(), g.warpFrame, offsetof(machine::WarpFrame, index));
  g.firstThread = g.CreateMul(index, g.getInt32(ir::warpSize));
  g.registers = g.constantField(g.getPtrTy(), g.warpFrame, offsetof(machine::WarpFrame, registers));
  llvm::BasicBlock* finished = g.newBlock("finished");
  const llvm::DenseMap<ir::Value, Value*> none;
  Control(g, g.plan.regions()[0], {finished, nullptr, nullptr, none, none})
      .emit(g.code.getArg(2), g.code.getArg(3));
  g.SetInsertPoint(finished);
  g.CreateRet(g.getTrue());
}

/// Each loop takes every gang to its next barrier, which is then full.
class BlockLoops {
public:
  explicit BlockLoops(Gang& gang)
      : g_(gang), plan_(gang.plan), word_(gang.getInt32Ty()), nextPoint_(gang.newVariable(word_)),
        done_(gang.newBlock("done")) {
    plan_.function.forEach([&](ir::BlockId, ir::Value value) {
      if (plan_.home(value) != Plan::Home::Carried) return;
      llvm::Type* type = g_.typeOf(plan_.function[value].type);
      before_[value] = g_.newVariable(type);
      after_[value] = g_.newVariable(type);
    });
    for (const Plan::Region& region : plan_.regions()) {
      llvm::BasicBlock* start = g_.newBlock("region");
      for (const ir::BlockId entry : region.entries) starts_[entry] = start;
    }
  }

  void emit() {
    g_.CreateBr(starts_[0]);
    for (const Plan::Region& region : plan_.regions()) emitLoop(region);
    g_.SetInsertPoint(done_);
    g_.CreateRet(g_.getTrue());
  }

private:
  void emitLoop(const Plan::Region& region) {
    llvm::BasicBlock *start = starts_[region.entries[0]], *sweep = g_.newBlock("sweep"),
                     *gang = g_.newBlock("gang");
    g_.SetInsertPoint(start);
    Value* isFirst = g_.CreateIsNull(g_.CreateLoad(word_, nextPoint_));
    g_.CreateStore(g_.getInt32(ir::noBlock), nextPoint_);
    for (const ir::Value value : plan_.shapes.liveAt(region.entries[0]))
      if (Value* carried = after_.lookup(value))
        g_.CreateStore(g_.CreateLoad(g_.typeOf(plan_.function[value].type), carried),
                       before_[value]);
    Value* someWait = g_.newVariable(g_.getInt1Ty());
    g_.CreateBr(sweep);

    // A relay takes several sweeps.
    g_.SetInsertPoint(sweep);
    Value* goesOn = g_.CreateLoad(g_.getInt1Ty(), someWait);
    g_.CreateStore(g_.getFalse(), someWait);
    g_.CreateBr(gang);

    g_.SetInsertPoint(gang);
    llvm::PHINode* index = g_.CreatePHI(word_, 2);
    index->addIncoming(g_.getInt32(0), sweep);
    g_.firstThread = g_.CreateMul(index, g_.getInt32(g_.width), "", true, true);
    Value* frames = g_.at(g_.blockField(g_.getPtrTy(), offsetof(machine::BlockFrame, registers)),
                          plan_.sites.windowBytes());
    g_.registers = g_.at(frames, g_.CreateMul(g_.CreateZExt(index, g_.getInt64Ty()),
                                              g_.getInt64(plan_.frameBytes())));

    const auto lastLanes = static_cast<unsigned>((plan_.block.volume() - 1) % g_.width + 1);
    Value* isLast = g_.CreateICmpEQ(index, g_.getInt32(plan_.gangs() - 1));
    Value* lanes = g_.CreateSelect(isLast, g_.getInt32(static_cast<uint32_t>(lowBits(lastLanes))),
                                   g_.allLanes);
    Value* point = g_.getInt32(region.entries[0]);
    if (plan_.scheduling() == Plan::Scheduling::Sweeping) {
      Value* savedPoint = g_.at(g_.registers, offsetof(Group, point));
      point = g_.CreateSelect(isFirst, g_.getInt32(0), g_.load(word_, savedPoint));
      lanes = g_.CreateSelect(isFirst, lanes,
                              g_.load(word_, g_.at(g_.registers, offsetof(Group, lanes))));
      g_.store(g_.getInt32(ir::noBlock), savedPoint);
    }
    if (!region.relays.empty()) {
      Value* ownTurn = g_.at(g_.registers, plan_.turnOffset());
      point = g_.CreateSelect(goesOn, g_.load(word_, ownTurn), point);
      g_.store(g_.getInt32(ir::noBlock), ownTurn);
    }
    llvm::BasicBlock *finished = g_.newBlock("finished"), *swept = g_.newBlock("swept");
    Value* restAreIdle = g_.newVariable(g_.getInt1Ty());
    g_.CreateStore(g_.getFalse(), restAreIdle);
    Control(g_, region, {finished, nextPoint_, restAreIdle, before_, after_, someWait})
        .emit(point, lanes);

    g_.SetInsertPoint(finished);
    index->addIncoming(g_.CreateAdd(index, g_.getInt32(1), "", true, true), finished);
    g_.CreateCondBr(g_.CreateOr(isLast, g_.CreateLoad(g_.getInt1Ty(), restAreIdle)), swept, gang);
    g_.SetInsertPoint(swept);
    g_.expect(g_.CreateNot(g_.CreateLoad(g_.getInt1Ty(), someWait)), sweep);
    llvm::SwitchInst* choice = g_.CreateSwitch(g_.CreateLoad(word_, nextPoint_), done_);
    for (const ir::BlockId id : region.blocks)
      if (plan_.suspends(id)) choice->addCase(g_.getInt32(id + 1), starts_[id + 1]);
  }

  Gang& g_;
  const Plan& plan_;
  llvm::Type* word_;
  Value* nextPoint_;
  llvm::BasicBlock* done_;
  llvm::DenseMap<ir::Value, Value*> before_, after_;
  std::map<ir::BlockId, llvm::BasicBlock*> starts_;
};

} // namespace

llvm::Function& emitKernel(llvm::Module& module, const char* name, const Plan& plan,
                           const Target& target) {
  Gang gang(declare(module, name), plan, target);
  llvm::BasicBlock* start = gang.newBlock("start");
  gang.SetInsertPoint(start);
  if (plan.schedulesItself())
    BlockLoops(gang).emit();
  else
    emitOneWarp(gang);
  separateAreas(gang);
  gang.finishPrologue(start);
  return gang.code;
}

} // namespace heddle::jit
