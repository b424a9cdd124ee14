"""NVIDIA's own Python packages: cuda.bindings and cuda.core."""

import json
import re

import pytest
from check_support import assert_silent, check, line_of
from client_support import PROGRAMS, python_with
from profile_support import counts_by_line, named, profile_json
from workspace import ROOT

EXAMPLE = ROOT / "examples/saxpy_cuda_core.py"
RUNTIME = PROGRAMS / "bindings_runtime.py"


@pytest.fixture
def python():
    return python_with("numba")  # Which depends on both.


@pytest.fixture
def with_nvrtc(heddle, nvcc, python):
    root = nvcc.path.parents[1]
    if not (root / "lib64/libnvrtc.so.13").exists():
        pytest.skip("this toolkit has no libnvrtc.so.13")
    heddle.env["CUDA_HOME"] = str(root)
    return python


@pytest.mark.parametrize(("setting", "stream"), [(None, "legacy"), ("1", "per thread")])
def test_the_runtime_and_the_driver_work_together(heddle, python, setting, stream):
    env = {"CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM": setting}
    checked = check(heddle, python, RUNTIME, env=env)
    assert_silent(checked)
    assert checked.report["launches"] == 1
    expected = {"values": [0, 1, 4, 9, 16], "multiprocessors": 132, "default stream": stream}
    assert json.loads(checked.stdout) == expected


def test_without_the_hooks_the_runtime_gets_one_message(heddle, python):
    result = heddle("run", python, "-I", RUNTIME)
    message, failure = result.stderr.splitlines()
    assert re.match(r"heddle: error: .*cuda\.bindings\.runtime.*cuda\.bindings\.driver", message)
    assert failure == "cudaMalloc: cudaErrorInsufficientDriver"


def test_the_example_is_right_and_silent(heddle, with_nvrtc):
    checked = check(heddle, with_nvrtc, EXAMPLE)
    assert_silent(checked)
    assert checked.stdout == "saxpy: all 100000 results are right\n"
    assert checked.report["launches"] == 1


@pytest.mark.heavy
def test_an_overrun_is_found_at_the_scripts_line(heddle, with_nvrtc, tmp_path):
    script = tmp_path / EXAMPLE.name
    script.write_text(EXAMPLE.read_text().replace("i < n", "i <= n"))
    check(heddle, with_nvrtc, script).assert_found("out-of-bounds", line_of(script, "i <= n"))


@pytest.mark.heavy
def test_counters_are_by_the_scripts_line(heddle, with_nvrtc):
    kernel = named(json.loads(profile_json(heddle, with_nvrtc, EXAMPLE))["kernels"], "saxpy")
    assert counts_by_line(kernel, "global_load_sectors") == {line_of(EXAMPLE, "i < n"): 25000}
