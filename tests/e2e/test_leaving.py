"""Each way out of a process ends cleanly while kernels run, under each tool."""

import signal
import subprocess

import pytest
from harness import TIMEOUT_SECONDS
from run_support import PROGRAMS, cc

SOURCE = PROGRAMS / "leaving.cu"
FLAGS = "-std=c++17", "-arch=sm_90"

# Launches from a library, and closes it with the launches still queued.
OPENER = r"""
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** words) {
  for (int i = 0; i < 10; ++i) {
    void* library = dlopen(words[1], RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    int (*launch)(void) = dlsym(library, "launchInLibrary");
    printf("%d", launch());
    dlclose(library);
  }
}
"""


@pytest.fixture(params=["run", "check", "profile"])
def verb(request):
    return request.param


@pytest.fixture
def scratch(heddle, tmp_path):
    """The run's TMPDIR, which must end up empty."""
    folder = tmp_path / "tmp"
    folder.mkdir()
    heddle.env["TMPDIR"] = str(folder)
    yield
    assert list(folder.iterdir()) == []


def assert_reported(verb, errors):
    assert "heddle: error" not in errors
    assert {"run": "", "check": "heddle: no errors in ", "profile": "Predicted for"}[verb] in errors


@pytest.mark.parametrize(
    ("way", "status", "output"),
    [
        ("return", 7, ""),
        ("exit", 7, ""),
        ("_exit", 7, ""),
        ("exec", 0, "stored 42\n"),
        ("fork", 7, "stored 42\n"),
    ],
)
def test_leaving_during_a_launch(heddle, nvcc, scratch, verb, way, status, output):
    # The profiler gives a kernel half a minute at exit, so there it is one that ends.
    ends = verb == "profile" and way in {"return", "exit"}
    result = heddle(verb, nvcc(SOURCE, *FLAGS), way, *["ends"] * ends)
    assert (result.returncode, result.stdout) == (status, output), result.stderr
    assert_reported(verb, result.stderr.replace("heddle: error: CUDA cannot be used in a", ""))
    assert ("forked after CUDA was initialised" in result.stderr) == (way == "fork")


def test_ctrl_c_during_a_launch(heddle, nvcc, scratch, verb):
    with subprocess.Popen(
        [heddle.path, verb, nvcc(SOURCE, *FLAGS), "wait"],
        env=heddle.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        assert run.stdout.readline() == "waiting\n"
        run.send_signal(signal.SIGINT)
        assert_reported(verb, run.communicate(timeout=TIMEOUT_SECONDS)[1])
    assert run.returncode == -signal.SIGINT


def test_dlclose_during_a_launch(heddle, nvcc, tmp_path, scratch, verb, tier):
    library = nvcc(SOURCE, *FLAGS, "-shared", "-Xcompiler=-fPIC", output="libleaving.so")
    result = heddle(verb, "--tier", tier, cc(tmp_path / "opener", OPENER), library)
    assert (result.returncode, result.stdout) == (0, "0" * 10), result.stderr
    assert_reported(verb, result.stderr)
