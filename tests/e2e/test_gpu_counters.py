"""`heddle profile --gpu` counts what the CPU does, and leaves the program's results alone."""

import json

import pytest
import test_profile_patterns as patterns
from check_support import marked_line
from profile_support import PROGRAMS, counts_by_line, named, profile

SOURCE = PROGRAMS / "counted.cu"
BLOCKS, WARPS = 6, 18
MODELLED = ("warp_instructions", "thread_instructions", "l1_", "l2_", "dram_")

command = patterns.command


def exact(counters):
    return {
        name: count
        for name, count in counters.items()
        if count and not name.startswith(MODELLED) and "occupancy" not in name
    }


def by_line(report):
    return {
        (kernel["symbol"], line["line"]): counts
        for kernel in report["kernels"]
        for line in kernel["lines"]
        if (counts := exact(line["counters"]))
    }


def test_each_line_has_the_counters_that_it_has_on_the_cpu(gpu):
    program = gpu.build(SOURCE)
    counted = by_line(gpu.profile(program, "alike"))
    assert len(counted) > 20
    assert counted == by_line(profile(gpu.heddle, ["h100"], program, "alike")["h100"])


def test_seeded_patterns_follow_the_rules(gpu, command):
    launches = gpu.profile(*gpu.with_static_runtime(*command))["launches"]
    for case, launch in zip(patterns.CASES, launches, strict=True):
        expected = patterns.expected_counters("h100", case)
        assert {key: launch["counters"][key] for key in expected} == expected, case.text()


def test_a_kernel_has_its_effects_once(gpu, tmp_path):
    program = gpu.build(SOURCE)
    output = gpu.tools.output("profile", "--json", tmp_path / "report", program, "once")
    assert output == gpu(program, "once").stdout
    assert output.count("printed") == 1

    report = json.loads((tmp_path / "report").read_text())
    stores = counts_by_line(named(report["kernels"], "countDown"), "global_store_requests")
    assert stores == {marked_line(SOURCE, "down"): 3 * WARPS}
    tickets = named(report["launches"], "takeTickets")["counters"]
    assert tickets["global_store_requests"] == BLOCKS


def test_only_launches_that_data_steers_are_left_out_of_a_long_run(gpu):
    launches = gpu.profile(gpu.build(SOURCE), "repeat")["launches"]
    scales = [launch for launch in launches if launch["kernel"] == "scale"]
    assert [launch["counters"]["global_load_sectors"] for launch in scales] == [4, 1] * 1050

    gathers = [launch for launch in launches if launch["kernel"] == "gather"]
    assert any("different launches" in launch.get("uncounted", "") for launch in gathers)
    for index, launch in enumerate(gathers):
        if "uncounted" not in launch:
            assert launch["counters"]["global_load_sectors"] == 1 + (4, 32)[index % 2]


@pytest.mark.parametrize("where", ["cpu", "gpu"])
def test_a_repeat_is_counted_afresh_however_its_data_steers_it(gpu, where):
    expected = {
        ("byShuffle", "global_load_sectors"): [1 + 4, 1 + 32],
        ("byShuffledArgument", "global_load_sectors"): [4, 32],
        ("byVote", "global_store_requests"): [0, 1],
        ("byBarrier", "global_store_requests"): [0, 1],
        ("byRowLength", "global_store_sectors"): [4, 32],
    }
    program = gpu.build(SOURCE)
    if where == "cpu":
        launches = profile(gpu.heddle, ["h100"], program, "indirect")["h100"]["launches"]
    else:
        launches = gpu.profile(program, "indirect")["launches"]
    counted = {
        (kernel, counter): [
            each["counters"][counter] for each in launches if each["kernel"].endswith(kernel)
        ]
        for kernel, counter in expected
    }
    assert counted == expected


RECURSION = """
    __device__ __noinline__ int fib(int n, int* out) {
      if (n < 2) return n;
      const int sum = fib(n - 1, out) + fib(n - 2, out);
      EACH_CALL;
      return out[threadIdx.x] = sum;
    }
    __global__ void each(int* out) { fib(threadIdx.x % 8, out); }
    int main() { int* p; cudaMalloc(&p, 384); each<<<1, 96>>>(p); return cudaFree(p); }"""


def test_lanes_are_together_again_after_a_recursive_call(gpu):
    [launch] = gpu.profile(gpu.build(RECURSION.replace("EACH_CALL", "")))["launches"]
    # Each warp follows the calls of fib(7), of which 20 store.
    assert launch["counters"]["global_store_requests"] == 3 * 20


def test_a_recursion_that_may_wait_is_timed_and_listed(gpu):
    program = gpu.build(RECURSION.replace("EACH_CALL", "__syncwarp(1U << threadIdx.x % 32)"))
    [launch] = gpu.profile(program)["launches"]
    assert "it recurses" in launch["uncounted"]
