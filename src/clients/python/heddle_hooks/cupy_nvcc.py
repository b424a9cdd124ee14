"""Makes what CuPy gets from nvcc keep its PTX and its lines. The loader does that for NVRTC.

CuPy uses nvcc for `backend="nvcc"`, and for cupyx.jit's kernels that call CUB or Thrust.
"""

import functools
import os
import sys
from collections.abc import Sequence
from typing import Any

from . import nvcc_sources


def adjust(compiler: Any) -> None:
    compile_module = compiler._compile_module_with_cache
    compile_using_nvcc = compiler.compile_using_nvcc

    # The place goes in before CuPy looks in its cache, since it may have changed.
    @functools.wraps(compile_module)
    def with_place(source: str, *arguments: Any, **options: Any) -> Any:
        if options.get("backend") == "nvcc":
            folder = nvcc_sources.own_folder(os.environ.get("CUPY_CACHE_DIR"))
            source = nvcc_sources.line_directive(source, folder) + source
        return compile_module(source, *arguments, **options)

    @functools.wraps(compile_using_nvcc)
    def with_ptx(
        source: str,
        options: Sequence[str] = (),
        arch: str | None = None,
        filename: str = "kern.cu",
        code_type: str = "cubin",
        separate_compilation: bool = False,
        log_stream: Any = None,
    ) -> Any:
        if code_type == "cubin":
            options = tuple(nvcc_sources.with_line_info(options))
            # The PTX in a cubin has no lines. But a program that asks for a cubin itself gets one.
            loads_result = sys._getframe(1).f_globals is vars(compiler)
            if loads_result and not separate_compilation and not os.environ.get("HEDDLE_GPU"):
                code_type = "ptx"
        return compile_using_nvcc(
            source, options, arch, filename, code_type, separate_compilation, log_stream
        )

    compiler._compile_module_with_cache = with_place
    compiler.compile_using_nvcc = with_ptx
