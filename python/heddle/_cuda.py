"""The CUDA driver, through ctypes. It is Heddle's under `heddle run`, and otherwise NVIDIA's."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import weakref
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_void_p

DRIVER = "libcuda.so.1"
_COMPUTE_CAPABILITY = 75, 76
_EVENT_DISABLE_TIMING = 2


class CudaError(RuntimeError):
    """A call to the driver failed. `code` is its CUresult."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


def describe(library: ctypes.CDLL, code: int) -> str:
    name, text = c_char_p(), c_char_p()
    library.cuGetErrorName(code, byref(name))
    library.cuGetErrorString(code, byref(text))
    if not (name.value and text.value):
        return f"error {code}"
    return f"{name.value.decode()} ({text.value.decode()})"


@functools.cache
def _library() -> ctypes.CDLL:
    advice = "start the program with `heddle run`, `heddle check` or `heddle profile`"
    try:
        library = ctypes.CDLL(DRIVER)
    except OSError as error:
        raise CudaError(f"there is no CUDA driver; {advice}") from error
    if code := library.cuInit(0):
        raise CudaError(f"the CUDA driver does not start: {describe(library, code)}", code)
    return library


def call(name: str, *arguments: object) -> None:
    """A plain `int` goes as C's `int`, so wrap addresses and sizes."""
    if code := getattr(_library(), name)(*arguments):
        raise CudaError(f"{name} failed with {describe(_library(), code)}", code)


def _handle(name: str, *arguments: object) -> c_void_p:
    result = c_void_p()
    call(name, byref(result), *arguments)
    return result


def _number(name: str, *arguments: object) -> int:
    result = c_int()
    call(name, byref(result), *arguments)
    return result.value


def set_device(device: int) -> None:
    """Chooses the device of this thread's new arrays and launches."""
    count = _number("cuDeviceGetCount")
    if not 0 <= device < count:
        raise ValueError(f"there is no device {device}, only {count}; see `heddle run --count`")
    call("cuCtxSetCurrent", _handle("cuDevicePrimaryCtxRetain", device))


def current_context() -> c_void_p:
    """Whichever another library has made current, or else the primary one of device 0."""
    if not _handle("cuCtxGetCurrent"):
        set_device(0)
    return _handle("cuCtxGetCurrent")


def current_device() -> int:
    current_context()
    return _number("cuCtxGetDevice")


def capability(device: int) -> tuple[int, int]:
    major, minor = (_number("cuDeviceGetAttribute", part, device) for part in _COMPUTE_CAPABILITY)
    return major, minor


def synchronize() -> None:
    """Waits for the current device, and raises CudaError if a kernel has failed."""
    current_context()
    call("cuCtxSynchronize")


@contextlib.contextmanager
def within(context: c_void_p) -> Iterator[None]:
    call("cuCtxPushCurrent_v2", context)
    try:
        yield
    finally:
        call("cuCtxPopCurrent_v2", None)


def _release(name: str, handle: c_void_p, context: c_void_p, process: int) -> None:
    # A failure here is a kernel's sticky error, which the program's next call gets too.
    if os.getpid() == process:
        with contextlib.suppress(CudaError), within(context):
            call(name, handle)


def _release_with(owner: object, name: str, handle: c_void_p) -> None:
    # At exit it all goes anyway, and exit handlers that run later may still use it.
    finalizer = weakref.finalize(owner, _release, name, handle, current_context(), os.getpid())
    finalizer.atexit = False  # type: ignore[misc]


class Allocation:
    """Exactly the bytes asked for, from no pool, so that `heddle check` knows their bounds."""

    def __init__(self, size: int) -> None:
        if size >= 1 << 63:
            raise MemoryError(f"no device has {size} bytes")
        self.context = current_context()
        self.size = size
        self._address = 0
        if size > 0:
            pointer = _handle("cuMemAlloc_v2", c_size_t(size))
            self._address = pointer.value or 0
            _release_with(self, "cuMemFree_v2", pointer)

    def data_ptr(self) -> int:
        return self._address


class Event:
    """A point in the default stream, with the methods that Triton expects of PyTorch's."""

    def __init__(self, enable_timing: bool = False) -> None:
        current_context()
        self._handle = _handle("cuEventCreate", 0 if enable_timing else _EVENT_DISABLE_TIMING)
        _release_with(self, "cuEventDestroy_v2", self._handle)

    def record(self) -> None:
        call("cuEventRecord", self._handle, None)

    def synchronize(self) -> None:
        call("cuEventSynchronize", self._handle)

    def elapsed_time(self, end: Event) -> float:
        """In milliseconds."""
        result = c_float()
        call("cuEventElapsedTime", byref(result), self._handle, end._handle)
        return result.value
