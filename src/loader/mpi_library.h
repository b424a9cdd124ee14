// Makes Open MPI aware of the virtual GPUs. Device memory is the host's, so in a plain run it only
// has to say that it is. Under a tool, its calls go through the layer in src/mpi.
#pragma once

#include <link.h>

namespace heddle::loader {

/// Does nothing unless the object is Open MPI's library. Nothing may have bound to it yet.
void interceptMpi(const link_map& object);

} // namespace heddle::loader
