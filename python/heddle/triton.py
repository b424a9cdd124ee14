"""A driver for Triton that needs no PyTorch."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from ctypes import c_size_t, c_void_p
from types import SimpleNamespace
from typing import Any

import triton
from triton.backends.nvidia.driver import CudaDriver, CudaLauncher, CudaUtils

from heddle import _cuda, _run

__all__ = ["Driver", "activate", "allocate"]

# Writing this much pushes all else out of a GPU's L2 cache.
_CACHE_FLUSH_BYTES = 256 << 20
_ALIGNMENT = 256


def _time_once(
    launch: Callable[[], object], *, quantiles: Sequence[float], **_: object
) -> list[float]:
    """A CPU's time says little of a GPU's, and is not worth the many runs that Triton gives it."""
    launch()  # This one compiles.
    _cuda.synchronize()
    start = time.perf_counter()
    launch()
    _cuda.synchronize()
    return [1e3 * (time.perf_counter() - start)] * len(quantiles)


def _has_cuda_torch() -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and bool(torch.cuda.is_available())


class Driver(CudaDriver):  # type: ignore[misc]
    """Triton's own, but where that would ask a PyTorch that has no CUDA, this asks the driver."""

    def __init__(self) -> None:
        self._follows_torch = _has_cuda_torch()
        if self._follows_torch:
            super().__init__()
            return
        _cuda.current_context()  # A missing driver gets our message, and not the linker's.
        self.utils = CudaUtils()
        self.launcher_cls = CudaLauncher
        self.get_current_device = _cuda.current_device
        self.set_current_device = _cuda.set_device
        self.get_device_capability = _cuda.capability
        self.get_current_stream = lambda device=None: 0

    @staticmethod
    def is_active() -> bool:
        return True

    def get_device_interface(self) -> Any:
        if self._follows_torch:
            return super().get_device_interface()
        return SimpleNamespace(Event=_cuda.Event, synchronize=_cuda.synchronize)

    def get_benchmarker(self) -> Any:
        return _time_once if _run.is_virtual() else super().get_benchmarker()

    def get_empty_cache_for_benchmark(self) -> _cuda.Allocation:
        return _cuda.Allocation(0 if _run.is_virtual() else _CACHE_FLUSH_BYTES)

    def clear_cache(self, cache: _cuda.Allocation) -> None:
        if cache.size > 0:
            _cuda.call("cuMemsetD8_v2", c_void_p(cache.data_ptr()), 0, c_size_t(cache.size))


def activate() -> None:
    """For a real GPU, before the first launch. On the virtual one, Heddle has seen to it."""
    triton.runtime.driver.set_active(Driver())


def allocate(size: int, alignment: int, stream: int | None) -> _cuda.Allocation:
    """For `triton.set_allocator`, which kernels that make tensor descriptors need."""
    if alignment > _ALIGNMENT:
        raise ValueError(f"CUDA aligns memory to {_ALIGNMENT} bytes, and not to {alignment}")
    return _cuda.Allocation(size)
