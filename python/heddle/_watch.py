"""What a test runner can learn, between tests, of the work that a process and its children did."""

from __future__ import annotations

import ctypes
import os
import subprocess
import tempfile
import time
from pathlib import Path

from heddle import _cuda

CHECK_FOLDER = "HEDDLE_CHECK_DIR"
_FINDINGS_STATUS = 66
_NOT_READY = 600
_RUNTIMES = "libcudart.so.13", "libcudart.so.12"


def _loaded(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name, mode=os.RTLD_NOLOAD)
    except OSError:
        return None


class Findings:
    """Those of this process and of all that it starts. Make it before any of them uses CUDA."""

    def __init__(self, command: str) -> None:
        self._command = command
        enclosing = Path(os.environ[CHECK_FOLDER])
        self._folder = Path(tempfile.mkdtemp(prefix="tests-", dir=enclosing))
        os.environ[CHECK_FOLDER] = str(self._folder)
        self._environment = dict(os.environ)  # Tests change theirs.
        self._sizes: dict[Path, int] = {}

    def claim(self) -> str:
        """The report on those since the last call, if they are grave enough to fail a test."""
        return self._take()

    def pass_over(self) -> None:
        """Leaves those since the last call to the report at the end of the run."""
        self._take("--pass-over")

    def _take(self, *flags: str) -> str:
        # A new finding makes a file longer, so most tests need no process.
        sizes = {file: file.stat().st_size for file in self._folder.rglob("*.findings")}
        if sizes == self._sizes:
            return ""
        self._sizes = sizes
        result = subprocess.run(
            [self._command, "claim", *flags, self._folder],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if result.returncode not in {0, _FINDINGS_STATUS}:
            problem = result.stderr.decode(errors="replace")
            return f"`heddle claim` failed with status {result.returncode}\n{problem}"
        return result.stdout.decode(errors="replace").rstrip()


class Device:
    """The virtual GPUs of this process, if it comes to use them."""

    def __init__(self) -> None:
        self._driver = ctypes.CDLL(_cuda.DRIVER)
        self._has_outlasted = False

    def settle(self, seconds: float) -> str:
        """Waits for all work, and says how a kernel failed if one did. Its context then works
        again. Raises TimeoutError, and waits no more until that work has ended."""
        deadline = time.monotonic() + seconds
        if self._has_outlasted or seconds == 0:
            code = self._driver.heddleSettleV1(0)
        else:
            # In slices, as Python handles signals only between calls.
            while (code := self._driver.heddleSettleV1(100)) == _NOT_READY:
                if time.monotonic() > deadline:
                    self._has_outlasted = True
                    raise TimeoutError
        if code == _NOT_READY:
            return ""
        self._has_outlasted = False
        if code == 0:
            return ""
        for runtime in filter(None, map(_loaded, _RUNTIMES)):
            runtime.cudaGetLastError()
        return f"work on the GPU failed with {_cuda.describe(self._driver, code)}"

    def begin_range(self, name: str) -> None:
        self._driver.heddleRangeV1(name.encode(errors="replace"))

    def end_range(self) -> None:
        self._driver.heddleRangeV1(None)
