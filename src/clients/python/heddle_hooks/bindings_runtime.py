"""Points cuda.bindings.runtime at Heddle's runtime.

The wheel has NVIDIA's linked in and stripped, so the loader cannot find its entry points. But one
Cython module wraps each of them, and the others take those wrappers from its table of capsules as
they are imported. That table is given Heddle's functions, which have the same signatures.
"""

import ctypes
import importlib
import os
from typing import Any

# Prototypes of our own, since those of `ctypes.pythonapi` are the program's too.
_name_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def adjust(wrappers: Any) -> None:
    # The headers of CUDA 12 rename some functions, so a wrapper's name does not say which it calls.
    if not importlib.import_module("cuda.bindings._version").__version__.startswith("13."):
        return
    runtime = ctypes.CDLL("libcudart.so.13")
    per_thread = int(os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM") or 0) != 0
    suffixes = ["_ptsz", "_ptds", ""] if per_thread else [""]
    table = wrappers.__pyx_capi__
    for key, capsule in table.items():
        names = [key.removeprefix("_") + suffix for suffix in suffixes]
        name = next((name for name in names if hasattr(runtime, name)), None)
        if name is not None:
            table[key] = _new_capsule(runtime[name], _name_of(capsule), None)
