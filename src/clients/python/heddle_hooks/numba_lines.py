"""Compiles Numba's kernels and device functions as if each had `lineinfo=True`.

Numba's one variable for this, NUMBA_CUDA_DEBUGINFO, also changes the code and its errors.
"""

import functools
from collections.abc import Callable
from typing import Any


def _with_lines(compile_function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(compile_function)
    def with_lines(*arguments: Any, **options: Any) -> Any:
        if not options.get("debug"):
            options["lineinfo"] = True
        return compile_function(*arguments, **options)

    return with_lines


def adjust(dispatcher: Any) -> None:
    index_key = dispatcher.CUDACache._index_key

    # The key has no options in it, so `cache=True` would find what a plain run left, with no lines.
    @functools.wraps(index_key)
    def own_key(*arguments: Any, **options: Any) -> tuple[Any, ...]:
        return (*index_key(*arguments, **options), "lineinfo")

    dispatcher.CUDACache._index_key = own_key
    dispatcher._Kernel.__init__ = _with_lines(dispatcher._Kernel.__init__)
    dispatcher.compile_cuda = _with_lines(dispatcher.compile_cuda)  # For device functions.
