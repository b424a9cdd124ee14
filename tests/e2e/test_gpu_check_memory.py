"""`heddle check --gpu` on the lifetimes of allocations, and on the host's use of them."""

import pytest
from check_support import assert_silent, build, line_of, lines_of
from test_check_memory import HOST_MISTAKES, KERNEL_MISTAKES, SOURCE, line

# docs/gpu.md lists these.
UNSEEN = {
    *("copyFreed", "hostUsesFreed", "hostOverruns", "graphAllocation", "growingMapping"),
    *("poolCopy", "poolOverrun", "poolAfterFree", "poolReuse"),
}
# Only the driver knows of this variable, and a graph's work has the line of its launch.
WORDED_OTHERWISE = {"freeVariable", "graphFillsFreed"}

REFUSED = """
#include <cstdio>
__global__ void fill(int* values) { values[threadIdx.x] = 1; }
__global__ void test(int* values) { if (values[0] == 1) printf("one\\n"); }
int main() {
  int* values;
  cudaMalloc(&values, 64);
  fill<<<1, 4096>>>(values);
  test<<<1, 1>>>(values);
  cudaFree(values);
}
"""


@pytest.fixture
def check(gpu, nvcc):
    command = gpu.with_static_runtime(build(nvcc, SOURCE, "-lcuda"))
    return lambda *words, flags=(), **variables: gpu.check(*flags, *command, *words, env=variables)


@pytest.mark.parametrize(("case", "kind", "rule", "mark"), HOST_MISTAKES)
def test_a_mistake_of_the_host(check, case, kind, rule, mark):
    assert_silent(check(case, "fixed"))
    if case in WORDED_OTHERWISE:
        check(case).only(kind)
    elif case not in UNSEEN:
        checked = check(case)
        checked.assert_found(kind, line(mark or case))
        assert checked.only(kind)["rule"] == rule


@pytest.mark.parametrize(("case", "kind", "mark"), KERNEL_MISTAKES)
def test_kernels_are_held_to_each_kind_of_memory(check, case, kind, mark):
    assert_silent(check(case, "fixed"))
    if case not in UNSEEN:
        check(case).assert_found(kind, line(mark))


@pytest.mark.parametrize("case", ["keptInContainer", "keptByKernel", "keptOnStack", "keptByThread"])
def test_memory_that_is_still_pointed_to_is_a_warning(check, case):
    checked = check(case)
    checked.assert_clean()
    assert checked.only("leak")["rule"] == "still-reachable"


@pytest.mark.parametrize("case", ["freedByDestructor", "keptForReset"])
def test_a_global_destructor_or_a_reset_may_free(gpu, check, case):
    checked = check(case)
    if gpu.real and case == "freedByDestructor":
        # NVIDIA's runtime has shut down by then, and frees nothing.
        checked.assert_clean()
        assert checked.only("leak")["rule"] == "still-reachable"
    else:
        assert_silent(checked)


def test_without_room_for_shadows_it_says_so_and_checks_bounds(check):
    checked = check("afterStreamOrderedFree", HEDDLE_CHECK_SHADOW_BYTES=0)
    checked.assert_found("use-after-free", line("fill"))
    assert any("only what fitted" in notice for notice in checked.report["notices"])


def test_a_refused_launch_is_a_warning_and_writes_nothing(gpu):
    checked = gpu.check(gpu.build(REFUSED))
    [warning] = checked.warnings
    assert (warning["rule"], lines_of(warning)) == ("failed-launch", [line_of(REFUSED, "4096")])
    checked.assert_found("uninitialized", line_of(REFUSED, "void test"))
