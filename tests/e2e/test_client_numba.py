"""Numba's kernels, through numba-cuda and through the target that Numba itself has."""

import json
import re

import pytest
from check_support import assert_silent, check, line_of, lines_of
from client_support import PROGRAMS, python_with
from profile_support import counts_by_line, named, profile_json
from workspace import ROOT

EXAMPLE = ROOT / "examples/sum_numba.py"
FEATURES, BUGS = PROGRAMS / "numba_features.py", PROGRAMS / "numba_bugs.py"
RIGHT = "row sums: all 300 results are right\n"
RESULTS = {
    "grid_sync": [383 - i + 5 for i in range(384)],
    "atomics_and_warps": [sum(range(0, 256, 2)), 8],
    "ufunc_and_reduction": 5.0 * sum(range(1000)),
    "debug": [19, "too far"],
}
TRIPLE = 'extern "C" __device__ int triple(int* result, int x) { return *result = 3 * x, 0; }\n'


@pytest.fixture(autouse=True)
def toolkit(heddle, nvcc):
    root = nvcc.path.parents[1]
    for name in "libnvrtc.so.13", "libnvJitLink.so.13":
        if not (root / "lib64" / name).exists():
            pytest.skip(f"this toolkit has no {name}")
    heddle.env["CUDA_HOME"] = str(root)
    heddle.env.pop("PYTHONDONTWRITEBYTECODE", None)  # Numba takes long to import without.


@pytest.fixture(params=["numba", pytest.param("numba_builtin", marks=pytest.mark.heavy)])
def python(request):
    return python_with(request.param)


def test_the_example_runs_its_kernel(heddle, python):
    result = heddle("run", "--summary", python, EXAMPLE)
    assert (result.returncode, result.stdout) == (0, RIGHT), result.stderr
    assert re.search(r" 1 .*sum_rows", result.stderr)


def test_counters_are_by_python_line(heddle, python):
    kernel = named(json.loads(profile_json(heddle, python, EXAMPLE))["kernels"], "sum_rows")
    loads = {line_of(EXAMPLE, "total += "): 300 * 512 * 4 // 32}
    assert counts_by_line(kernel, "global_load_sectors") == loads


def test_a_grids_barrier_is_counted_at_its_call(heddle, python):
    report = json.loads(profile_json(heddle, "--tier", "jit", python, FEATURES, "grid_sync"))
    kernel = named(report["kernels"], "mirror")
    assert kernel["kernel"].endswith("__main__::grid_sync::mirror")
    arrivals = {line_of(FEATURES, "grid.sync()"): 5 * 6}
    assert counts_by_line(kernel, "global_atomic_requests") == arrivals


def test_features_are_right_and_silent(heddle, python):
    checked = check(heddle, python, FEATURES, *RESULTS)
    assert_silent(checked)
    assert json.loads(checked.stdout) == RESULTS
    assert checked.report["launches"] == 8
    assert "warning" not in checked.stderr.lower()


def test_lines_that_were_not_asked_for_break_nothing(heddle):
    checked = check(heddle, python_with("numba"), FEATURES, "awkward_for_lines")
    assert_silent(checked)
    assert json.loads(checked.stdout) == {"awkward_for_lines": [5, 3, 13]}


def test_bugs_are_found_at_their_lines_even_after_a_run_has_cached_the_kernel(heddle, python):
    heddle.output("run", python, BUGS)
    assert list(heddle.cache.rglob("numba_bugs.reverse-*.nbc"))
    checked = check(heddle, python, BUGS)
    found = {error["kind"]: error for error in checked.errors}
    assert found.keys() == {"race-shared", "out-of-bounds"}, checked.stderr
    race = {line_of(BUGS, "# the write"), line_of(BUGS, "# the read")}
    assert race <= set(lines_of(found["race-shared"], None))
    place = found["out-of-bounds"]["locations"][0]
    assert (place["file"], place["line"]) == (str(BUGS), line_of(BUGS, "# the overrun"))
    assert f"called from line {line_of(BUGS, '# the call')}" in checked.stderr


def test_linked_files_run_if_they_have_ptx(heddle, nvcc, tmp_path):
    def compiled(name, *flags):
        return nvcc(TRIPLE, "-rdc=true", *flags, output=name)

    source = tmp_path / "triple.cu"
    source.write_text(TRIPLE)
    usable = [
        source,
        compiled("triple.o", "-arch=sm_90", "-c"),
        compiled("triple.a", "-arch=sm_90", "-lib"),
        compiled("lto.fatbin", "-gencode=arch=compute_90,code=[lto_90,compute_90]", "-fatbin"),
        compiled("lines.cubin", "-arch=sm_90", "-cubin", "-lineinfo"),
    ]
    bare = compiled("bare.cubin", "-arch=sm_90", "-cubin")
    words = [f"linked={path}" for path in (*usable, bare)]
    result = heddle("run", python_with("numba"), FEATURES, *words)
    assert list(json.loads(result.stdout).values()) == [[0, 3, 6, 9]] * len(usable) + ["failed"]
    assert re.findall(r"(\S+) has no PTX", result.stderr) == ["bare.cubin"]
