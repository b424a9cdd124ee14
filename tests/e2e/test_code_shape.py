"""The JIT's analysis finds what the benchmark's speed depends on."""

import re
import subprocess

import pytest
from workspace import ROOT


@pytest.fixture
def inspect(heddle, nvcc):
    def show(stage, workload, kernel, block):
        ptx = nvcc(ROOT / "bench" / workload / "cuda.cu", "-std=c++17", "-arch=sm_90", "-ptx")
        tool = heddle.path.parents[1] / "tools/inspect"
        return subprocess.check_output([tool, stage, ptx, kernel, block], text=True)

    return show


@pytest.mark.parametrize(
    "kernel",
    [
        ("saxpy", "saxpy", "256"),
        ("stencil3d", "stencil", "32,8"),
        ("convolve", "convolve", "16,16"),
        ("matmul", "matmul", "16,16"),
        ("scan", "scanBlocks", "256"),
        ("idioms/grid_stride", "saxpy", "256"),
    ],
    ids=lambda kernel: kernel[0],
)
def test_linear_addresses_need_no_gather(inspect, kernel):
    code = inspect("llvm", *kernel)
    assert re.search(r"load <\d+ x", code)
    assert not re.search("masked.(gather|scatter)", code)


def test_a_column_of_a_tile_is_gathered(inspect):
    assert "masked.gather" in inspect("llvm", "transpose", "transpose", "32,8")


def test_matmul_has_no_mask(inspect):
    code = inspect("llvm", "matmul", "matmul", "16,16")
    assert "llvm.fma" in code
    assert "llvm.masked" not in code
    assert code.count("select <") == 1  # The result's NaN becomes the GPU's.


@pytest.mark.parametrize(
    "kernel",
    [
        ("matmul", "matmul", "16,16"),
        ("reduce", "reduce", "256"),
        ("idioms/shuffle_reduce", "reduce", "256"),
    ],
    ids=lambda kernel: kernel[0],
)
def test_uniform_barriers_become_loops(inspect, kernel):
    assert inspect("plan", *kernel).splitlines()[0].endswith("in step")


def test_thread_indices_are_not_kept_across_barriers(inspect):
    assert "in the frame" not in inspect("plan", "reduce", "reduce", "256")


def test_only_ragged_gathers_run_as_scalars(inspect):
    assert inspect("plan", "spmv", "spmv", "256").startswith("width 1,")
    assert not inspect("plan", "histogram", "histogram", "256").startswith("width 1,")
    assert not inspect("plan", "mandelbrot", "mandelbrot", "16,16").startswith("width 1,")


def test_the_steps_of_an_unrolled_loop_share_a_check(inspect):
    assert inspect("plan", "spmv", "spmv", "256").count("Load.global.v4.i32") == 2


def test_a_single_thread_prefetches_along_its_rows(inspect):
    assert inspect("llvm", "spmv", "spmv", "256").count("call void @llvm.prefetch") == 2


def test_gangs_read_their_common_tile_once(inspect):
    blocks = inspect("llvm", "matmul", "matmul", "16,16").split("\n\n")
    (products,) = [block for block in blocks if "llvm.fma" in block]
    assert len(re.findall(r"= load <\d+ x", products)) == 1  # The gang's own sum.


def test_gangs_take_turns_only_at_loops_that_stride(inspect):
    assert "relay" in inspect("plan", "idioms/grid_stride", "saxpy", "256")
    assert "relay" not in inspect("plan", "nbody", "accelerat", "256")


def test_a_relay_keeps_nothing_on_the_stack(inspect):
    """Many relays would overflow it. The one allocation is the slow path's."""
    assert inspect("llvm", "idioms/grid_stride", "saxpy", "256").count("= alloca") == 1
