// The passes over a function, one to a file in passes/.
#pragma once

#include "base/dim3.h"
#include "ir/function.h"

#include <utility>
#include <vector>

namespace heddle::ir {

/// Turns a freshly lowered function into the one that both tiers run. Everything that decides a
/// result's bits or the order in which lanes run happens here, once.
void prepare(Function& function);

/// Fits a prepared function to one block shape and to the JIT's analysis, with `width` lanes in a
/// vector. It computes the same.
Function specialised(Function function, Dim3 block, unsigned width);

// The steps of `prepare`.
void orderBlocks(Function& function);
/// `forcedPhis` asks for a phi of a variable in a block, even if only one value reaches it.
void buildSsa(Function& function,
              const std::vector<std::pair<VariableId, BlockId>>& forcedPhis = {});
void simplify(Function& function);
void removeDeadCode(Function& function);
void fuseMultiplyAdds(Function& function);
void flushTinyResults(Function& function);
void sinkNanCanonicalisation(Function& function);
void insertYields(Function& function);

// The steps of `specialised`.
class Shapes;
void closeLoops(Function& function);
void rebaseInductions(Function& function, const Shapes& shapes);
void joinAccesses(Function& function, const Shapes& shapes);
void splitAddresses(Function& function, const Shapes& shapes);

} // namespace heddle::ir
