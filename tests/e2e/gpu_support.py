"""What the tests of `--gpu` share.

They run on our own driver, as a stand-in for NVIDIA's, and on the machine's GPU if it has one.
`pytest -m real` selects the latter.
"""

import ctypes
import functools
import json

import pytest
from check_support import build, check
from harness import Heddle
from profile_support import profile_json

REAL = pytest.param("real", marks=pytest.mark.real)


@functools.cache
def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


class WithGpuFlag(Heddle):
    """Like the `heddle` fixture, with `--gpu` after the command and some variables of its own."""

    def __init__(self, heddle, variables):
        vars(self).update(vars(heddle))
        self.env = heddle.env | variables

    def __call__(self, command, *arguments, **options):
        return super().__call__(command, "--gpu", *arguments, **options)


class Gpu:
    """Runs Heddle's commands with `--gpu`, on one of the two drivers.

    Options are those of the `heddle` fixture. `tools` stands for that fixture in any other helper.
    """

    def __init__(self, heddle, nvcc, driver):
        self.real = driver == "real"
        if self.real and not has_gpu():
            pytest.skip("needs an NVIDIA GPU")
        self.heddle = heddle
        self.nvcc = nvcc
        self.env = {} if self.real else {"LD_LIBRARY_PATH": heddle.path.parents[1] / "lib/heddle"}
        self.tools = WithGpuFlag(heddle, self.env)
        # NVIDIA's runtime works only on NVIDIA's driver, so the stand-in needs ours.
        self.runtime = () if self.real else ("-cudart", "shared")

    def __call__(self, *arguments, **options):
        """The finished `heddle run --gpu ARGUMENT...`."""
        return self.tools("run", *arguments, **options)

    def build(self, source, *flags):
        """Compiles a Path or text for this driver, with PTX and line information."""
        return build(self.nvcc, source, *self.runtime, *flags)

    def with_static_runtime(self, *command):
        """The command to give Heddle for a program that has NVIDIA's runtime built in. On the
        stand-in, the loader of `heddle run` replaces that runtime, above the layer."""
        if self.real:
            return command
        loader = self.env["LD_LIBRARY_PATH"] / "libheddle_loader.so"
        return "sh", "-c", 'LD_AUDIT=$LD_AUDIT:$0 exec "$@"', loader, *command

    def check(self, *arguments, **options):
        """The `Checked` of `heddle check --gpu ARGUMENT...`."""
        return check(self.tools, *arguments, **options)

    def profile(self, *arguments, **options):
        """The JSON report of `heddle profile --gpu ARGUMENT...`, which must succeed."""
        return json.loads(profile_json(self.tools, *arguments, **options))


@functools.cache
def has_protection_keys():
    library = ctypes.CDLL(None)
    key = library.pkey_alloc(0, 0)
    return key > 0 and library.pkey_free(key) == 0
