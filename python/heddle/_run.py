"""The run of `heddle` that this process is in, as its environment tells."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

_VIRTUAL_LOADER, _GPU_LOADER = "libheddle_loader.so", "libheddle_gpu_loader.so"


def _loader() -> Path | None:
    paths = map(Path, os.environ.get("LD_AUDIT", "").split(":"))
    return next((path for path in paths if path.name in {_VIRTUAL_LOADER, _GPU_LOADER}), None)


def is_inside() -> bool:
    return _loader() is not None


def is_virtual() -> bool:
    """Whether kernels run on the CPU."""
    loader = _loader()
    return loader is not None and loader.name == _VIRTUAL_LOADER


def find_command() -> str | None:
    """This run's `heddle`, or the one that this package was built with, or the one on PATH."""
    loader = _loader()
    site = Path(__file__).resolve().parent.parent
    libraries = loader.parent if loader else site.parent
    if (libraries / _VIRTUAL_LOADER).exists():
        return str(libraries.parent.parent / "bin/heddle")
    # A wheel's: `pip install --target` has no lib/python3.N/site-packages in between.
    for prefix in site, site.parent.parent.parent:
        if (command := prefix / "libexec/heddle/bin/heddle").exists():
            return str(command)
    return shutil.which("heddle")
