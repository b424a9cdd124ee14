"""Lanes meet at a warp's collective only with those that pass the same mask."""

import subprocess

import pytest
from workspace import ROOT

SOURCE = ROOT / "tests/e2e/kernels/member_masks.cu"


@pytest.mark.parametrize("tier", ["interpreter", "jit"])
def test_lanes_wait_for_members_that_pass_another_mask_first(heddle, nvcc, tier):
    program = nvcc(SOURCE, "-std=c++17", "-arch=sm_90")
    # A value that all threads share is printed once. An H100 gives the first four lines, and hangs
    # in `halves`.
    assert heddle.output("run", "--tier", tier, program).splitlines() == [
        f"lower sums cudaSuccess {16 * 16 + 16}",
        f"upper sums cudaSuccess {8 * 8 + 24}",
        f"votes cudaSuccess {0xF0}",
        f"shuffles cudaSuccess {4 + 100 + 100}",
        f"halves cudaSuccess {16 * 16 + 16}",
        "ring cudaSuccess 0",
    ]


@pytest.mark.parametrize("kernel", ["tiles", "peers"])
def test_masks_that_must_agree_cost_no_scheduling(heddle, nvcc, kernel):
    ptx = nvcc(SOURCE, "-std=c++17", "-arch=sm_90", "-ptx")
    tool = heddle.path.parents[1] / "tools/inspect"
    plan = subprocess.check_output([tool, "plan", ptx, kernel, "256"], text=True)
    assert plan.splitlines()[0].endswith("in step")
