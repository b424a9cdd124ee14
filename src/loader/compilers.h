// NVRTC and nvJitLink make cubins with no PTX in them, unless they are asked for line information.
// So the loader asks for it. Such a cubin still runs on a GPU, should the program cache it.
#pragma once

#include <link.h>

namespace heddle::loader {

/// Sends the calls of the object's functions through the watcher in our libcuda.so.1. Does nothing
/// unless the object is one of those libraries. Nothing may have bound to it yet.
void interceptCompiler(const link_map& object);

} // namespace heddle::loader
