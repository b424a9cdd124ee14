// Gives back device memory, whether the program, a pool or a graph allocated it.
#pragma once

#include "driver/cuda_api.h"

namespace heddle::driver {

class Stream;

/// Work that is under way may use the memory, so this waits for it, as CUDA does.
void freeNow(CUdeviceptr address);

/// As a client's pool takes a block back, which orders nothing. False, with nothing freed, if the
/// work that is under way does not end.
bool freeUnseen(CUdeviceptr address);

/// The address is no longer the program's, but the memory lasts until the stream gets here.
void freeInStream(CUdeviceptr address, Stream& stream);

} // namespace heddle::driver
