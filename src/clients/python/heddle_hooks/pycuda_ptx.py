"""Makes what PyCUDA gets from nvcc keep its PTX, with the lines of a file that lasts.

PYCUDA_DEFAULT_NVCC_FLAGS is not enough: a module that has options of its own ignores it, the PTX in
a cubin has no lines, and PyCUDA deletes the file that it compiled.
"""

import functools
import sys
import traceback
from pathlib import Path
from typing import Any

from . import nvcc_sources

# What PyCUDA puts round a source, unless it is told not to.
OPENING, CLOSING = 'extern "C" {\n', "\n}\n"


def _with_place(source: str, folder: Path | None) -> str:
    opening = OPENING if source.startswith(OPENING) and source.endswith(CLOSING) else ""
    rest = source.removeprefix(opening)
    own = rest.removesuffix(CLOSING) if opening else rest
    return opening + nvcc_sources.line_directive(own, folder) + rest


def adjust(compiler: Any) -> None:
    compile_plain = compiler.compile_plain
    loads_result = compiler.SourceModule.__init__.__code__

    @functools.wraps(compile_plain)
    def with_ptx(
        source: str,
        options: list[str],
        keep: bool,
        nvcc: str,
        cache_dir: str | None,
        target: str = "cubin",
    ) -> Any:
        callers = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe(1))]
        folder = nvcc_sources.own_folder(cache_dir)
        source = _with_place(source, folder)
        options = nvcc_sources.with_line_info(options)
        # A fatbin has the whole PTX. But a program that asks for a cubin itself gets one.
        if target == "cubin" and loads_result in callers:
            target = "fatbin"
        return compile_plain(source, options, keep, nvcc, folder and str(folder), target)

    compiler.compile_plain = with_ptx
