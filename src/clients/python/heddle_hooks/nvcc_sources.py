"""For clients that run nvcc on a file that they then delete: lines that the user can still read."""

import ctypes
import hashlib
import os
import sys
import tempfile
import traceback
from collections.abc import Iterable
from pathlib import Path


def _can_name(path: Path) -> bool:
    """ptxas takes no quote in the name of a file, even an escaped one."""
    text = str(path.absolute())
    return text.isprintable() and not {'"', "\\"} & set(text)


def _find_in_scripts(source: str, scripts: Iterable[str]) -> tuple[Path, int] | None:
    """The first of the files that has the source just once, and the line where it starts."""
    find = ctypes.CDLL("libcuda.so.1").heddleFindInScriptV1
    for script in map(Path, scripts):
        if _can_name(script) and (line := find(bytes(script), source.encode())):
            return script, line
    return None


def _keep_copy(source: str, folder: Path) -> Path:
    text = source.encode()
    copy = folder / f"{hashlib.sha256(text).hexdigest()[:16]}.cu"
    if not copy.exists():
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(text)
        Path(file.name).replace(copy)
    return copy


def line_directive(source: str, folder: Path | None) -> str:
    """The `#line` to put before a source: of a caller's file, or else of a copy in `folder`."""
    scripts = dict.fromkeys(
        frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1))
    )
    place = _find_in_scripts(source, scripts) or (folder and (_keep_copy(source, folder), 1))
    return f'#line {place[1]} "{place[0].absolute()}"\n' if place and _can_name(place[0]) else ""


def own_folder(cache: str | None) -> Path | None:
    if not cache:
        return None
    folder = Path(cache) / "heddle"
    try:
        folder.mkdir(exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def with_line_info(options: Iterable[str]) -> list[str]:
    kept = [each for each in options if each not in {"-lineinfo", "--generate-line-info"}]
    return kept if {"-G", "--device-debug"} & set(kept) else [*kept, "-lineinfo"]
