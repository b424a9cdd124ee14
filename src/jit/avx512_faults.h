// Ways round faults in LLVM's selection of AVX-512 instructions.
#pragma once

#include <llvm/IR/Function.h>

namespace heddle::jit {

/// Hides from the back end the patterns that it gets wrong. It must follow all other passes.
void avoidAvx512Faults(llvm::Function& function);

} // namespace heddle::jit
