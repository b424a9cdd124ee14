// A way round a fault in LLVM's selection of AVX-512 instructions.
#pragma once

#include <llvm/IR/Function.h>

namespace heddle::jit {

/// LLVM gives `vpternlog` the wrong truth table when it folds both a mask and a load into one
/// (llvm-project issue 157929). This keeps the masks of selects from being folded into anything
/// that could become that instruction. It must follow all other passes over the function.
void keepMasksOffTernaryLogic(llvm::Function& function);

} // namespace heddle::jit
