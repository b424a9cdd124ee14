// For `-arch=native`, nvcc keeps only machine code. For the same GPU by its name, it keeps the PTX
// too. So in nvcc's own process, the loader writes the name over that word.
#pragma once

namespace heddle::loader {

/// Does nothing in any other program. Call it before the program's code runs.
void nameNativeTarget(char** arguments, char** environment);

} // namespace heddle::loader
