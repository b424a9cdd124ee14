"""`heddle check --gpu` on what kernels do, with the programs that test the CPU's checker.

A correction never gives a finding. A mistake gives the CPU's, unless docs/gpu.md says that the
probes cannot see it.
"""

import os

import pytest
import test_check_bugs
import test_check_property
from check_support import PROGRAMS, assert_silent, build, lines_of, marked_bugs, marked_line
from gpu_support import has_protection_keys
from test_check_kernels import BY_CHECK, FIELDS, MEMORY, RACES, assert_only

UNSEEN = {
    *("heapOverrun", "heapAfterFree", "heapUnwritten", "peerHasExited"),
    *("asIndex", "printed", "storedInManaged", "throughAsyncCopy", "throughFragment"),
    *("exclusiveScan", "atomicBits", "halfWarpSync", "barrierInsideTest", "throughCall"),
    # What a GPU does with these two is undefined.
    *("heapFreedTwice", "maskNamesAbsentLanes"),
}
UNSEEN_BUGS = {"api-block-too-large", "api-symbol-named-by-string"}
# It shows only if the last thread to read the word is not in the writer's warp.
BY_CHANCE = "race-global-warps-pivot-row"
CASES = [
    pytest.param(name, *case.values, id=case.id)
    for name, group in BY_CHECK.items()
    for case in group
]

command = test_check_bugs.command


def checked(gpu, *command, only=None):
    flags = ["--only", only] if only else []
    return gpu.check(*flags, *gpu.with_static_runtime(*command))


@pytest.mark.parametrize(("name", *FIELDS), CASES)
def test_a_mistake_and_its_correction(gpu, nvcc, name, source, case, kind, rule, mark):
    program = build(nvcc, source)
    assert_silent(checked(gpu, program, case, "fixed"))
    if case == "unevenLoop" and gpu.real:  # The GPU never gets past its barriers.
        return
    if case == "swappedTiles":  # Its pointer has two origins, so the overrun lands, and races.
        checked(gpu, program, case).assert_found(kind, marked_line(source, mark))
    elif case not in UNSEEN:
        for only in None, name:
            assert_only(checked(gpu, program, case, only=only), source, kind, rule, mark)


@pytest.mark.parametrize("source", test_check_bugs.SOURCES, ids=lambda source: source.stem)
def test_a_planted_bug_and_its_correction(gpu, command, source):
    if source == test_check_bugs.APART and not gpu.real:
        pytest.skip("the stand-in takes minutes over the probes of a radix sort")
    checked(gpu, *command(source, True)).assert_clean()
    if marked_bugs(source) and source.stem not in UNSEEN_BUGS | {BY_CHANCE}:
        result = checked(gpu, *command(source, False))
        if "managed" in source.stem and not result.errors and not has_protection_keys():
            assert "protection keys" in result.stderr
            return
        found = {(error["kind"], line) for error in result.errors for line in lines_of(error, None)}
        assert found & set(marked_bugs(source)), result.stderr


@pytest.mark.parametrize("seed", range(6))
def test_just_the_needed_synchronisation_is_missed(gpu, nvcc, seed):
    program = build(nvcc, test_check_property.SOURCE)
    assert_silent(checked(gpu, program, seed, -1))
    for omitted, line in enumerate(test_check_property.KERNELS[seed].reads):
        result = checked(gpu, program, seed, omitted)
        [race] = result.errors
        assert line in lines_of(race), result.stderr


def test_a_race_in_a_thousand_blocks_is_one_finding_with_a_count(gpu, nvcc):
    result = checked(gpu, build(nvcc, RACES), "volatileReduction")
    assert result.only("race-shared")["count"] > 1000


@pytest.mark.parametrize(
    ("mistake", "kind", "mark"),
    [
        ("overrun", "out-of-bounds", "read"),
        ("unwritten", "uninitialized", "read"),
        ("race", "race-shared", "tile"),
        ("copy", "out-of-bounds", "copy"),
    ],
)
def test_a_large_kernel_and_a_copy_with_a_size(gpu, mistake, kind, mark):
    source = PROGRAMS / "large_kernel.cu"
    gpu.check(gpu.build(source), mistake).assert_found(kind, marked_line(source, mark))


def test_the_same_without_a_mistake(gpu):
    assert_silent(gpu.check(gpu.build(PROGRAMS / "large_kernel.cu"), "none"))


def test_a_replay_has_the_memory_that_only_a_matrix_instruction_uses(gpu, nvcc):
    result = checked(gpu, build(nvcc, MEMORY), "throughFragment", "fixed")
    assert result.report["notices"] == []


@pytest.mark.parametrize("mistake", ["rowMajor", "columnMajor", "rows", "bulkFrom", "bulkTo"])
def test_a_wide_access_may_end_at_the_last_byte_and_no_later(gpu, mistake):
    source = PROGRAMS / "wide_accesses.cu"
    program = gpu.build(source)
    assert_silent(gpu.check("--only", "memory", program, mistake, "fixed"))
    result = gpu.check("--only", "memory", program, mistake)
    result.assert_found(
        "out-of-bounds", marked_line(source, "bulk" if "bulk" in mistake else mistake)
    )


def test_a_wide_store_leaves_other_allocations_unwritten(gpu):
    source = PROGRAMS / "wide_accesses.cu"
    result = gpu.check(gpu.build(source), "unwritten")
    assert lines_of(result.only("uninitialized")) == [marked_line(source, "other")]


def test_a_kernel_of_nvidias_libraries_is_left_alone(gpu, nvcc):
    source = """__global__ void racy(int* p) { *p += threadIdx.x; }
        void solve(int* p) { racy<<<2, 64>>>(p); }"""
    caller = "void solve(int*); int main() { int* p; cudaMalloc(&p, 4); solve(p); cudaFree(p); }"
    shared = ("-shared", "-Xcompiler=-fPIC", "-cudart", "shared", "-arch=compute_75")
    library = nvcc(source, *shared, output="libcusolver.so.99")
    program = gpu.build(caller, "-cudart", "shared", f"-L{library.parent}", f"-l:{library.name}")
    folders = f"{gpu.env.get('LD_LIBRARY_PATH', os.getenv('LD_LIBRARY_PATH', ''))}:{library.parent}"
    result = gpu.check(program, env={"LD_LIBRARY_PATH": f"{folders}:{nvcc.path.parents[1]}/lib64"})
    assert_silent(result)
    [kernel] = result.report["unchecked"]
    assert "NVIDIA's libraries" in kernel["reason"]
