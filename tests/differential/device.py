"""Runs kernels on whatever libcuda.so.1 is, in a process that a fault is free to end."""

import ctypes
import os
import pickle
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Any

import values

HEADER = ".version 8.7\n.target sm_90\n.address_size 64\n"
ENTRY = ".visible .entry compared(.param .u64 input, .param .u64 output, .param .u32 number)"
MOST_OUTPUT = 1 << 20
PATIENCE = 120  # Seconds. Every kernel is short, but a compiler may never end.
OPTIMISATION_LEVEL = 7  # A CUjit_option.
SANITIZER_STATUS = 66  # With which the test presets have a sanitizer end a process.


@dataclass(frozen=True)
class Launch:
    """`ptx` defines ENTRY, which gets `values.table()`, zeroed output and `number`."""

    ptx: str
    blocks: int
    block: tuple[int, int, int]
    output_bytes: int
    number: int = 0
    optimised: bool = True


def for_sanitizer() -> list[str]:
    """What starts Python, if Heddle was built with one. It must see Python's own memory too."""
    preload = os.environ.get("HEDDLE_TEST_PRELOAD")
    return ["env", f"LD_PRELOAD={preload}", "PYTHONMALLOC=malloc"] if preload else []


class Device:
    """`launcher` is `heddle run ...`, or nothing for the real GPU."""

    def __init__(self, launcher: list[str]) -> None:
        self.command = [*launcher, *for_sanitizer(), sys.executable, __file__]
        self.process: subprocess.Popen[bytes] | None = None

    def run(self, launch: Launch) -> bytes | str:
        """The output, or what went wrong."""
        if not self.process:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        assert self.process.stdin and self.process.stdout
        watchdog = threading.Timer(PATIENCE, self.process.kill)
        watchdog.start()
        try:
            pickle.dump(vars(launch), self.process.stdin)
            self.process.stdin.flush()
            result: bytes | str = pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError):
            result = "the process died or hung"
        watchdog.cancel()
        if isinstance(result, str):
            self.close()
        return result

    def close(self) -> None:
        """A leak is found only now, when every result has been given."""
        process, self.process = self.process, None
        if process:
            process.communicate()
            if process.returncode == SANITIZER_STATUS:
                raise RuntimeError("a sanitizer has reported a mistake")


class Driver:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        context, self.input, self.output = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_uint64()
        table = values.table()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuMemAlloc_v2", ctypes.byref(self.input), ctypes.c_size_t(len(table)))
        self.call("cuMemAlloc_v2", ctypes.byref(self.output), ctypes.c_size_t(MOST_OUTPUT))
        self.call("cuMemcpyHtoD_v2", self.input, table, ctypes.c_size_t(len(table)))

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} returned {status}")

    def run(self, launch: Launch) -> bytes:
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        size, number = ctypes.c_size_t(launch.output_bytes), ctypes.c_uint32(launch.number)
        parameters = (ctypes.c_void_p * 3)(
            *map(ctypes.addressof, (self.input, self.output, number))
        )
        result = ctypes.create_string_buffer(launch.output_bytes)
        option, level = ctypes.c_int(OPTIMISATION_LEVEL), ctypes.c_void_p(4 * launch.optimised)
        options = (1, ctypes.byref(option), ctypes.byref(level))
        self.call("cuModuleLoadDataEx", ctypes.byref(module), launch.ptx.encode(), *options)
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, b"compared")
        self.call("cuMemsetD8_v2", self.output, 0, size)
        self.call(
            "cuLaunchKernel", kernel, launch.blocks, 1, 1, *launch.block, 0, None, parameters, None
        )
        self.call("cuMemcpyDtoH_v2", result, self.output, size)
        self.call("cuModuleUnload", module)
        return result.raw


def serve() -> None:
    driver = Driver()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        result: bytes | str
        try:
            result = driver.run(Launch(**pickle.load(sys.stdin.buffer)))
        except RuntimeError as error:
            result = str(error)
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
