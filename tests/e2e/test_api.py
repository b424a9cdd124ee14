"""The parts of the API that need flags, other processes or other libraries."""

import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import ROOT, TIMEOUT_SECONDS

PROGRAMS = Path(__file__).parent / "api"

EXCHANGE = [
    "the second array is on device 1",
    "record the first's event: cudaErrorInvalidResourceHandle",
    "enable: cudaErrorPeerAccessAlreadyEnabled",
    "disable: cudaSuccess",
    "result 111 112 13",
]


@pytest.fixture
def program(nvcc):
    return lambda name, *flags: nvcc(PROGRAMS / f"{name}.cu", "-std=c++17", "-arch=sm_90", *flags)


@pytest.mark.parametrize(
    ("visible", "buses"),
    [
        (None, [1, 2, 3]),
        ("2,0", [3, 1]),
        ("1,7,0", [2]),
        ("GPU-30322d68", [3]),
    ],
)
def test_several_gpus(heddle, program, visible, buses):
    result = heddle("run", "--count", 3, program("devices"), env={"CUDA_VISIBLE_DEVICES": visible})
    listed = [f"device {device} on bus {bus}" for device, bus in enumerate(buses)]
    exchange = EXCHANGE if len(buses) > 1 else []
    assert result.stdout.splitlines() == ["count: cudaSuccess", *listed, *exchange]
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("visible", "status", "warns"),
    [
        ("", "NoDevice", False),
        ("-1", "NoDevice", False),
        ("3", "NoDevice", True),
        ("0,0", "InvalidDevice", False),
    ],
)
def test_no_visible_gpu(heddle, program, visible, status, warns):
    result = heddle("run", program("devices"), env={"CUDA_VISIBLE_DEVICES": visible})
    assert result.stdout == f"count: cudaError{status}\n"
    assert ("--count" in result.stderr) == warns


def test_another_gpus_memory_without_peer_access(heddle, program):
    result = heddle(
        "run", "--count", 2, program("devices"), "forget", env={"CUDA_VISIBLE_DEVICES": None}
    )
    assert "on device 1 is given memory of device 0" in result.stderr


@pytest.mark.parametrize("mistake", ["unmapped", "read-only", "freed"])
def test_pageable(heddle, program, tier, mistake):
    output = heddle.output("run", "--pageable", "--tier", tier, program("pageable"), mistake)
    assert output.splitlines() == [
        "attribute 1",
        "prefetch: cudaSuccess",
        "sum: cudaSuccess",
        "last 1063",
        "from a read-only page 10",
        "filled, doubled and copied 33686018",
        "fill a read-only page: cudaErrorInvalidValue",
        "mistake: cudaErrorIllegalAddress",
    ]


def test_pageable_is_off_by_default(heddle, program):
    assert heddle.output("run", program("pageable")).splitlines() == [
        "attribute 0",
        "prefetch: cudaErrorInvalidValue",
        "sum: cudaErrorIllegalAddress",
    ]


def test_ipc(heddle, program):
    assert heddle.output("run", program("ipc")).splitlines() == [
        "the parent's event: cudaErrorNotReady",
        "values 1234 5234",
        "neighbour 7",
    ]


def test_cubins_from_compilers_and_linkers(heddle, nvcc, program):
    if not (nvcc.path.parents[1] / "include/nvJitLink.h").exists():
        pytest.skip("this toolkit has no nvJitLink")
    triple = 'extern "C" __device__ int triple(int x) { return 3 * x; }'
    archive = nvcc(triple, "-lib", "-rdc=true", output="libtriple.a")
    libraries = f"-Xlinker=-rpath,{nvcc.path.parents[1] / 'lib64'}"
    binary = program("compilers", "-lcuda", "-lnvrtc", "-lnvJitLink", libraries)
    assert heddle.output("run", binary, archive).splitlines() == [
        "NVRTC 42",
        "nvJitLink 42",
        "not an archive: cudaErrorInvalidKernelImage",
        "text is truncated or damaged",
        "cuLink 42",
    ]


@pytest.fixture
def scenario(heddle, program):
    def run(name, tier="interpreter", timeout=0):
        flags = ["--tier", tier, "--threads", 2, "--timeout", timeout]
        result = heddle("run", *flags, program("running", "-rdc=true"), name)
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines(), result.stderr

    return run


def test_a_fault_ends_the_other_kernels(scenario, tier):
    output, errors = scenario("fault", tier)
    assert output == ["both: cudaErrorLaunchFailure"]
    assert errors.count("heddle: error") == 1


def test_an_urgent_kernel_goes_before_unstarted_blocks(scenario):
    assert scenario("priority") == (["urgent blocks before the last of the others: 300"], "")


def test_a_full_printf_buffer_is_written_out(scenario):
    output, errors = scenario("flood")
    numbers = [f"{i:999}" for i in range(1000)]
    assert output == [*numbers[:601], "host", *numbers[601:]]
    assert "cudaLimitPrintfFifoSize" in errors


def test_nanosleep_lasts(scenario, tier):
    assert scenario("naps", tier) == (["threads that slept for long enough: 128"], "")


def test_the_global_timer_is_the_time_of_day(scenario):
    before = time.time()
    output, _ = scenario("timer")
    assert before - 60 < int(output[0]) / 1e9 < time.time() + 60


def test_timeout_ends_a_while_node(scenario):
    output, errors = scenario("loop", timeout=0.1)
    assert output == ["loop: cudaErrorLaunchTimeout"]
    assert "while node" in errors


def test_children_that_a_gpu_may_refuse_run_with_a_warning(scenario):
    output, errors = scenario("children")
    assert output == ["children 2560"]
    assert "cudaLimitDevRuntimePendingLaunchCount" in errors


def test_a_forked_child_exits_in_silence(scenario):
    assert scenario("forks") == (["the child's status 0"], "")


def test_timeout(heddle, program):
    output = heddle.output("run", "--timeout", "0.1", program("waiting"))
    assert output == "waiting\nwait: cudaErrorLaunchTimeout\n"


def test_ctrl_c_ends_a_program_that_only_notes_it(heddle, program):
    command = [heddle.path, "run", program("waiting")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=heddle.env, **pipes) as process:
        try:
            assert process.stdout.readline() == "waiting\n"
            # Those before the program has waited a moment are its own affair.
            for _ in range(TIMEOUT_SECONDS):
                process.send_signal(signal.SIGINT)
                assert process.stdout.readline() == "noted\n"
                if select.select([process.stderr], [], [], 0.2)[0]:
                    break
            assert "press Ctrl-C again" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT_SECONDS) == -signal.SIGINT
        finally:
            process.kill()


def test_the_table_of_calls_is_current(heddle_path):
    command = [sys.executable, ROOT / "scripts/api_table.py", heddle_path.parents[1]]
    table = subprocess.check_output(command, text=True)
    remedy = "run `scripts/api_table.py > docs/api-calls.md`"
    assert table == (ROOT / "docs/api-calls.md").read_text(), remedy
