"""Deadlocks, time-outs, asserts, and mistakes with the stack, the heap and function pointers."""

import re

import pytest
from disk_support import failing_writes
from workspace import ROOT

SOURCE = ROOT / "tests/e2e/kernels/endings.cu"


def place(marker):
    """A pattern for the line that ends in the comment `marker`."""
    lines = SOURCE.read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))
    return rf"endings\.cu:{number}\b"


@pytest.fixture
def launch(heddle, nvcc, tier):
    def run(kernel, *parameters, timeout=0, env=None):
        binary = nvcc(SOURCE, "-std=c++17", "-arch=sm_90", "-lineinfo", "-rdc=true")
        result = heddle(
            "run", "--tier", tier, "--timeout", timeout, binary, kernel, *parameters, env=env
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines(), result.stderr

    return run


@pytest.mark.parametrize(
    ("kernel", "parameter", "result"),
    [
        ("splitBarrier", 1, 1),
        ("splitCluster", 0, 1),
        ("poll", 0, 0),
        ("chain", 9, 10),
        ("asserts", 128, 0),
        ("traps", 128, 0),
        ("recurses", 4, 8),
        ("allocates", 100, 10 * 64 * (4950 + 5050)),
        ("frees", 0, 0),
        ("callsAstray", 0, 42),
    ],
)
def test_sound_twin_is_silent(launch, kernel, parameter, result):
    assert launch(kernel, parameter, timeout=500) == ([f"cudaSuccess {result}"], "")


def test_deadlock_shows_each_barrier(launch):
    output, errors = launch("splitBarrier", 2)
    assert output == ["cudaErrorLaunchFailure 0"]
    assert "deadlock" in errors
    assert "kernel splitBarrier" in errors
    assert re.search(rf"40 threads from \(0,0,0\) in `barrier.*{place('firstBarrier')}", errors)
    assert re.search(rf"24 threads from \(40,0,0\) in `barrier.*{place('secondBarrier')}", errors)


def test_deadlock_shows_each_block_of_the_cluster(launch):
    output, errors = launch("splitCluster", 1)
    assert output == ["cudaErrorLaunchFailure 0"]
    first, second = errors.split("and in block (1,0,0)")
    assert re.search(rf"64 threads .*barrier\.cluster\.wait.*{place('clusterBarrier')}", first)
    assert re.search(rf"64 threads .*{place('blockBarrier')}", second)


@pytest.mark.parametrize(
    ("kernel", "parameter", "is_located"),
    [
        ("poll", 1, True),
        ("compute", 3, True),
        ("walk", 1 << 24, True),
        ("brief", -1, False),
        ("chain", 2**31 - 1, False),
    ],
)
def test_timeout_ends_it(launch, kernel, parameter, is_located):
    output, errors = launch(kernel, parameter, timeout=0.3)
    assert output[0].split()[0] == "cudaErrorLaunchTimeout"
    assert "still running after 0.3 s" in errors
    assert f"kernel {kernel}" in errors
    assert not is_located or re.search(place(kernel), errors)


@pytest.mark.parametrize("tier", ["jit", "auto"])
def test_timeout_does_not_wait_for_the_jit(heddle, launch, tmp_path):
    # The JIT never gets past writing its result to the cache.
    env = failing_writes(tmp_path, heddle.cache, "stall")
    output, errors = launch("compute", 3, timeout=0.3, env=env)
    assert output[0].split()[0] == "cudaErrorLaunchTimeout"
    assert "runs in the interpreter until the JIT has finished" in errors


def test_assert_is_worded_as_on_a_gpu(launch):
    output, errors = launch("asserts", 69)
    assert output == ["cudaErrorAssert 0"]
    assert re.search(place("asserts"), errors)
    assert (
        ": void asserts(int *, int): block: [1,0,0], thread: [5,0,0] "
        "Assertion `blockIdx.x * 64 + threadIdx.x != culprit` failed.\n"
    ) in errors


@pytest.mark.parametrize(
    ("kernel", "parameter", "status", "words", "marker"),
    [
        ("traps", 69, "cudaErrorLaunchFailure", "block (1,0,0), thread (5,0,0)", "traps"),
        ("recurses", 100000, "cudaErrorIllegalAddress", "stack overflow", "descend"),
        ("allocates", 100000, "cudaErrorIllegalAddress", "stack overflow", "sumOnStack"),
        ("frees", 1, "cudaErrorIllegalAddress", "already free", "frees"),
        ("frees", 2, "cudaErrorIllegalAddress", "malloc did not return", "frees"),
        ("frees", 3, "cudaErrorIllegalAddress", "malloc did not return", "frees"),
        ("callsAstray", 1, "cudaErrorInvalidPc", "no such target", "callsAstray"),
        ("callsAstray", 1 << 30, "cudaErrorInvalidPc", "no such target", "callsAstray"),
    ],
)
def test_fault_is_explained_and_located(launch, kernel, parameter, status, words, marker):
    output, errors = launch(kernel, parameter)
    assert output == [f"{status} 0"]
    assert words in errors
    assert re.search(place(marker), errors)


def test_reset_empties_the_heap(launch):
    output, _ = launch("leaks", 5, 5, "reset", 5)
    assert output == ["cudaSuccess 1", "cudaSuccess 0", "cudaSuccess 1"]
