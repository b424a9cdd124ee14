"""Adjusts Python's CUDA packages as they are imported, where no variable can.

Each hook is a module here with a function `adjust(module)`. Every Python process of a run imports
this file, so it imports nothing that Python has not already loaded.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def _wanted() -> dict[str, str]:
    """The hook of each module, for this kind of run."""
    virtual = not os.environ.get("HEDDLE_GPU")
    tool = bool(os.environ.get("HEDDLE_CHECK_DIR") or os.environ.get("HEDDLE_PROFILE_DIR"))
    table = [
        ("cupy", "cupy_pool", virtual and bool(os.environ.get("HEDDLE_CHECK_DIR"))),
        ("cupy.cuda.compiler", "cupy_nvcc", virtual or tool),
        ("numba.cuda.dispatcher", "numba_lines", tool),
        ("pycuda.compiler", "pycuda_ptx", virtual or tool),
        ("triton.runtime.driver", "triton_driver", virtual),
        ("cuda.bindings._internal.runtime", "bindings_runtime", virtual),
        ("cuda.bindings._bindings.cyruntime", "bindings_runtime", virtual),  # Its earlier name.
    ]
    return {module: hook for module, hook, applies in table if applies}


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, hook: str) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._hook = hook

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        try:
            __import__(f"{__name__}.{self._hook}", fromlist=["adjust"]).adjust(module)
        except Exception as error:
            print(
                f"heddle: warning: cannot adjust this version of {module.__name__} ({error!r}), so "
                "its kernels may have no source lines, or not run",
                file=sys.stderr,
            )


class _Finder:
    def __init__(self, hooks: dict[str, str]) -> None:
        self._hooks = hooks

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # The hook is out of the table meanwhile, since numba-cuda's finder asks all the others too.
        hook = self._hooks.pop(name, None)
        if hook is None:
            return None
        try:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(
                filter(None, (each.find_spec(name, path, target) for each in finders)), None
            )
        finally:
            self._hooks[name] = hook
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec, hook)  # type: ignore[assignment]
        return spec


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder(_wanted()))
