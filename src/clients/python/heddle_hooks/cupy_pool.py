"""Gives each of CuPy's arrays an allocation of its own, of just its size.

CuPy's pool rounds sizes up and uses blocks again, which hides overruns, unwritten elements and
stale pointers. Simply turning it off would hide races between streams instead, since each
`cudaFree` synchronises. So an array is freed in a way that orders nothing, and it also holds a
block of the pool, unused, which keeps the pool's limit, figures and hooks working.
"""

import ctypes
from typing import Any


def adjust(cupy: Any) -> None:
    cuda = cupy.cuda
    pool = cupy.get_default_memory_pool()
    free = ctypes.CDLL("libcuda.so.1").heddleFreeUnseenV1
    free.argtypes = [ctypes.c_uint64]

    class ArrayMemory(cuda.BaseMemory):  # type: ignore[misc, name-defined]
        def __init__(self, size: int, block: Any) -> None:
            # CuPy's atomics on a half take the whole word, even for the last of an odd number.
            padding = 2 if size % 4 == 2 else 0
            self.ptr = cuda.runtime.malloc(size + padding)
            if padding:
                cuda.runtime.memsetAsync(self.ptr + size, 0, padding, cuda.get_current_stream().ptr)
            self.size = size
            self.device_id = block.device_id
            self.identity = block.identity
            self.block = block

        def __del__(self) -> None:
            if self.ptr:
                free(self.ptr)

    def allocate(size: int) -> Any:
        pointer = pool.malloc(size)
        try:
            # A graph goes on using the temporary arrays of its capture.
            if size == 0 or cuda.get_current_stream().is_capturing():
                return pointer
            return cuda.MemoryPointer(ArrayMemory(size, pointer.mem), 0)
        except cuda.runtime.CUDARuntimeError:
            return pointer

    cuda.set_allocator(allocate)
