"""Makes what PyCUDA gets from nvcc keep its PTX, with the lines of a file that lasts.

PYCUDA_DEFAULT_NVCC_FLAGS is not enough: a module that has options of its own ignores it, the PTX in
a cubin has no lines, and PyCUDA deletes the file that it compiled.
"""

import functools
import hashlib
import linecache
import os
import sys
import tempfile
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# What PyCUDA puts round a source, unless it is told not to.
OPENING, CLOSING = 'extern "C" {\n', "\n}\n"


def _can_name(path: Path) -> bool:
    """ptxas takes no quote in the name of a file, even an escaped one."""
    text = str(path.absolute())
    return text.isprintable() and not {'"', "\\"} & set(text)


def _find_in_scripts(source: str, scripts: Iterable[str]) -> tuple[Path, int] | None:
    """The first of the files that has the source just once, and the line where it starts."""
    # A Python string may spell one backslash as two.
    wanted = source.replace("\\", "").split("\n")
    for script in scripts:
        lines = [line.replace("\\", "") for line in linecache.getlines(script)]
        starts = [
            start
            for start in range(len(lines) - len(wanted) + 1)
            if all(text in lines[at] for at, text in enumerate(wanted, start))
        ]
        if len(starts) == 1 and Path(script).is_file() and _can_name(Path(script)):
            return Path(script), starts[0] + 1
    return None


def _keep_copy(source: str, folder: Path) -> Path:
    text = source.encode()
    copy = folder / f"{hashlib.sha256(text).hexdigest()[:16]}.cu"
    if not copy.exists():
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(text)
        Path(file.name).replace(copy)
    return copy


def _with_place(source: str, scripts: Iterable[str], folder: Path | None) -> str:
    """Adds a `#line` that says where the user can read the source."""
    opening = OPENING if source.startswith(OPENING) and source.endswith(CLOSING) else ""
    rest = source.removeprefix(opening)
    own = rest.removesuffix(CLOSING) if opening else rest
    place = _find_in_scripts(own, scripts) or (folder and (_keep_copy(own, folder), 1))
    if not place or not _can_name(place[0]):
        return source
    return f'{opening}#line {place[1]} "{place[0].absolute()}"\n{rest}'


def _own_cache(cache: str | None) -> Path | None:
    if not cache:
        return None
    folder = Path(cache) / "heddle"
    try:
        folder.mkdir(exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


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
        folder = _own_cache(cache_dir)
        source = _with_place(source, dict.fromkeys(code.co_filename for code in callers), folder)
        options = [each for each in options if each not in {"-lineinfo", "--generate-line-info"}]
        if not {"-G", "--device-debug"} & set(options):
            options.append("-lineinfo")
        # A fatbin has the whole PTX. But a program that asks for a cubin itself gets one.
        if target == "cubin" and loads_result in callers:
            target = "fatbin"
        return compile_plain(source, options, keep, nvcc, folder and str(folder), target)

    compiler.compile_plain = with_ptx
