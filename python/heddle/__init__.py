"""Device arrays, a Triton driver and a pytest plug-in for Heddle, a CUDA GPU made of software."""

import importlib
from typing import TYPE_CHECKING

from heddle._cuda import CudaError, current_device, set_device, synchronize

if TYPE_CHECKING:
    from heddle._arrays import (
        DeviceArray,
        empty,
        empty_like,
        from_cuda_array,
        to_device,
        zeros,
        zeros_like,
    )

__all__ = [
    "CudaError",
    "DeviceArray",
    "current_device",
    "empty",
    "empty_like",
    "from_cuda_array",
    "set_device",
    "synchronize",
    "to_device",
    "zeros",
    "zeros_like",
]

if not TYPE_CHECKING:
    # pytest imports this package at every start, and must neither need NumPy nor wait for it.
    def __getattr__(name):
        if name == "triton":
            return importlib.import_module("heddle.triton")
        if name not in __all__:
            raise AttributeError(f"module 'heddle' has no attribute {name!r}")
        return getattr(importlib.import_module("heddle._arrays"), name)
