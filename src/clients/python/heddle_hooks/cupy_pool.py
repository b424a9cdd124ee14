"""Gives each of CuPy's arrays an allocation of its own, of just its size.

CuPy's pool rounds sizes up and uses blocks again, which hides overruns, unwritten elements and
stale pointers. Simply turning it off would hide races between streams instead, since each
`cudaFree` synchronises. So an array is freed in a way that orders nothing, and it also holds a
block of the pool, unused, which keeps the pool's limit, figures and hooks working.
"""

import ctypes
import functools
import sys
from typing import Any

_OUT_OF_MEMORY = 2


@functools.cache
def _warn_of_pool(cause: str) -> None:
    print(
        f"heddle: warning: {cause}, which hides the overruns, freed arrays and unwritten ones that "
        "lie within its blocks",
        file=sys.stderr,
    )


def adjust(cupy: Any) -> None:
    cuda = cupy.cuda
    pool = cupy.get_default_memory_pool()
    driver = ctypes.CDLL("libcuda.so.1")
    free = driver.heddleFreeUnseenV1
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
        except cuda.runtime.CUDARuntimeError as error:
            if error.status == _OUT_OF_MEMORY:
                _warn_of_pool("memory is short, so some arrays come from CuPy's pool")
            return pointer

    set_allocator = cuda.set_allocator

    @functools.wraps(set_allocator)
    def set_and_warn(allocator: Any = None) -> None:
        if isinstance(getattr(allocator, "__self__", None), cuda.MemoryPool):
            _warn_of_pool("this program gives CuPy a memory pool")
        set_allocator(allocator)

    set_allocator(allocate)
    cuda.set_allocator = set_and_warn
    driver.heddleNoteCupyHookV1()
