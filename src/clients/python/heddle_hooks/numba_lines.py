"""Compiles Numba's kernels and device functions as if each had `lineinfo=True`.

Numba's one variable for this, NUMBA_CUDA_DEBUGINFO, also changes the code and its errors. The
program did not ask for lines, so they must bring it no warning and no failure.
"""

import functools
import importlib.util
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

Function = Callable[..., Any]

_retrying = ContextVar("retrying", default=False)


def _with_lines(compile_function: Function) -> Function:
    @functools.wraps(compile_function)
    def with_lines(*arguments: Any, **options: Any) -> Any:
        if options.get("debug") or options.get("lineinfo") or _retrying.get():
            return compile_function(*arguments, **options)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*Could not find source for function")
                return compile_function(*arguments, **options | {"lineinfo": True})
        except Exception as error:
            # Types are settled before lines matter.
            if type(error).__name__ == "TypingError":
                raise
        # Numba cannot describe some types, such as a tuple of empty tuples.
        before = _retrying.set(True)
        try:
            return compile_function(*arguments, **options)
        finally:
            _retrying.reset(before)

    return with_lines


def _with_own_key(index_key: Function) -> Function:
    """The key has no options in it, so `cache=True` would find what a plain run left."""

    @functools.wraps(index_key)
    def own_key(*arguments: Any, **options: Any) -> tuple[Any, ...]:
        return (*index_key(*arguments, **options), "lineinfo")

    return own_key


def _make_flag_like_nvrtcs(builder: Any) -> None:
    """LLVM links two modules only if they agree on what a mismatch of a flag means. For this flag
    Numba says a warning, and NVRTC an error."""
    name, error = "Debug Info Version", 1
    flags = builder.module.get_named_metadata("llvm.module.flags").operands
    flags[:] = [flag for flag in flags if flag.operands[1].string != name]
    behaviour, version = map(builder._const_int, (error, builder.DEBUG_INFO_VERSION))
    flags.append(builder.module.add_metadata([behaviour, name, version]))


def _place_calls(function: Any) -> None:
    """LLVM cannot inline code that has lines at a call that has none, as Numba's reference counts
    have not. Each takes the place of what comes before it."""
    instructions = [each for block in function.blocks for each in block.instructions]
    place = next((each.metadata["dbg"] for each in instructions if "dbg" in each.metadata), None)
    for instruction in instructions:
        place = instruction.metadata.get("dbg", place)
        if place is not None and instruction.opname == "call":
            instruction.set_metadata("dbg", place)


def _linkable_with_cpp(finalize: Function) -> Function:
    @functools.wraps(finalize)
    def linkable(builder: Any) -> None:
        finalize(builder)
        _make_flag_like_nvrtcs(builder)
        for function in builder.module.functions:
            _place_calls(function)

    return linkable


def adjust(dispatcher: Any) -> None:
    # Only numba-cuda has this module, and links LTO IR.
    if importlib.util.find_spec("numba.cuda.debuginfo"):
        builder = importlib.import_module("numba.cuda.debuginfo").CUDADIBuilder
        builder.finalize = _linkable_with_cpp(builder.finalize)
    dispatcher.CUDACache._index_key = _with_own_key(dispatcher.CUDACache._index_key)
    dispatcher._Kernel.__init__ = _with_lines(dispatcher._Kernel.__init__)
    dispatcher.compile_cuda = _with_lines(dispatcher.compile_cuda)  # For device functions.
