#include "jit/emit/areas.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

namespace heddle::jit {

void separateAreas(Gang& gang) {
  llvm::MDBuilder nodes(gang.getContext());
  llvm::MDNode* root = nodes.createTBAARoot("block");
  llvm::SmallDenseMap<const Value*, llvm::MDNode*> tags;
  const auto addArea = [&](const char* name, size_t field) {
    llvm::MDNode* type = nodes.createTBAAScalarTypeNode(name, root);
    tags[gang.blockField(gang.getPtrTy(), field)] = nodes.createTBAAStructTagNode(type, type, 0);
  };
  addArea("shared", offsetof(machine::BlockFrame, shared));
  addArea("registers", offsetof(machine::BlockFrame, registers));

  for (llvm::Instruction& inst : llvm::instructions(gang.code))
    if (const Value* pointer = llvm::getLoadStorePointerOperand(&inst))
      if (llvm::MDNode* tag = tags.lookup(llvm::getUnderlyingObject(pointer)))
        inst.setMetadata(llvm::LLVMContext::MD_tbaa, tag);
}

} // namespace heddle::jit
