"""CuPy from its wheels, with no change to the program and no variables."""

import json
import re

import pytest
from check_support import assert_silent, check, line_of
from client_support import PROGRAMS, python_with
from profile_support import counts_by_line, named, profile_json
from workspace import ROOT

EXAMPLE = ROOT / "examples/blur_cupy.py"
TOUR, BUGS = PROGRAMS / "cupy_tour.py", PROGRAMS / "cupy_bugs.py"
RIGHT = "blur: all 4096 results are right\n"
LIGHT = ["elementwise", "reduction", "scatter", "mask", "raw", "jit", "graph", "pool", "matmul"]
HEAVY = ["cub", "thrust", "nvcc", "fft", "linalg", "random", "sparse"]


@pytest.fixture(scope="module")
def heddle(module_heddle, nvcc):
    """The tests share a cache, since compiling takes most of their time."""
    root = nvcc.path.parents[1]
    if not (root / "lib64/libnvrtc.so.13").exists():
        pytest.skip("this toolkit has no libnvrtc.so.13")
    if not (module_heddle.path.parents[1] / "lib/heddle/libcublas.so").exists():
        pytest.skip("this build has no libraries, as its toolkit lacks their headers")
    module_heddle.env["CUDA_HOME"] = str(root)
    for name in "CUPY_CACHE_DIR", "PYTHONDONTWRITEBYTECODE":
        module_heddle.env.pop(name, None)
    return module_heddle


@pytest.fixture(scope="module")
def python(heddle):
    return python_with("cupy")


def places(finding):
    """Each label, with its line, of the places that are in the user's script."""
    return {at["label"]: at["line"] for at in finding["locations"] if at.get("file") == str(BUGS)}


def test_the_example_runs_its_kernel_and_leaves_the_users_cache_alone(heddle, python, tmp_path):
    result = heddle("run", "--summary", python, EXAMPLE, env={"HOME": tmp_path})
    assert (result.returncode, result.stdout) == (0, RIGHT), result.stderr
    assert re.search(r" 1 .* blur\n", result.stderr)
    assert not (tmp_path / ".cupy").exists()
    assert list(heddle.cache.glob("clients-1/cupy-cpu/*.cubin"))


def test_counters_are_by_the_scripts_lines(heddle, python):
    kernel = named(json.loads(profile_json(heddle, python, EXAMPLE))["kernels"], "blur")
    assert counts_by_line(kernel, "global_store_sectors") == {line_of(EXAMPLE, "out[i] ="): 512}
    assert counts_by_line(kernel, "global_load_requests") == {
        line_of(EXAMPLE, "float sides"): 256,
        line_of(EXAMPLE, "out[i] ="): 128,
    }


@pytest.mark.parametrize(
    "parts", [LIGHT, pytest.param(HEAVY, marks=pytest.mark.heavy)], ids=["light", "heavy"]
)
def test_correct_code_is_right_and_silent(heddle, python, parts):
    checked = check(heddle, python, TOUR, *parts)
    assert_silent(checked)
    assert checked.stdout.split() == parts
    assert checked.report["launches"] >= len(parts)
    assert checked.report["unchecked"] == []


@pytest.mark.heavy
@pytest.mark.parametrize("verb", ["run", "profile"])
def test_every_part_under_the_other_commands(heddle, python, verb):
    parts = LIGHT + HEAVY
    assert heddle.output(verb, python, TOUR, *parts).split()[: len(parts)] == parts


@pytest.mark.parametrize(
    ("bug", "kind", "marks"),
    [
        ("overrun", "out-of-bounds", ["// the overrun", "# the launch", "# the array"]),
        ("stale", "use-after-free", ["// the copy", "# the dropped array"]),
        ("unwritten", "uninitialized", ["# the empty array", "# the result"]),
        ("streams", "race-stream", ["# the producer", "# the consumer"]),
        pytest.param("overrun_nvcc", "out-of-bounds", ["// the fill"], marks=pytest.mark.heavy),
    ],
)
def test_the_pool_hides_no_bug(heddle, python, bug, kind, marks):
    lines = places(check(heddle, python, BUGS, bug).only(kind))
    assert {line_of(BUGS, mark) for mark in marks} <= set(lines.values()), lines


def test_a_users_kernel_keeps_its_race_whatever_its_name(heddle, python):
    checked = check(heddle, python, BUGS, "named_like_cupys")
    checked.assert_found("race-shared", line_of(BUGS, "// the tile's write"))


def test_a_program_that_sets_a_pool_is_told_what_that_hides(heddle, python):
    checked = check(heddle, python, BUGS, "own_pool")
    assert checked.stderr.count("heddle: warning: this program gives CuPy a memory pool") == 1
    assert checked.report["launches"] == 1


def test_a_python_without_the_hooks_is_told_what_the_pool_hides(heddle, python):
    [notice] = check(heddle, python, "-I", BUGS, "overrun").report["notices"]
    assert notice.startswith("this Python lacks Heddle's hooks, so CuPy's memory pool hides")
    assert check(heddle, python, BUGS, "overrun").report["notices"] == []


def test_a_kernel_in_an_imported_module_has_that_modules_lines(heddle, python):
    command = "-B", "-c", "import cupy_bugs; cupy_bugs.overrun()"
    checked = check(heddle, python, *command, env={"PYTHONPATH": PROGRAMS})
    assert line_of(BUGS, "// the overrun") in places(checked.only("out-of-bounds")).values()


@pytest.mark.heavy
@pytest.mark.parametrize("wheels", ["cupy_ctk13", "cupy_ctk12"])
def test_nvidias_wheels_give_way_to_our_libraries(heddle, wheels):
    parts = ["elementwise", "cub", "thrust", "matmul", "fft", "linalg", "random", "sparse"]
    env = {"CUDA_HOME": None, "CUDA_PATH": None, "LD_LIBRARY_PATH": None}
    result = heddle("run", "--summary", python_with(wheels), TOUR, *parts, env=env)
    assert (result.returncode, result.stdout.split()) == (0, parts), result.stderr
    assert "heddle: error" not in result.stderr
    assert "cublasDgemm" in result.stderr or "cublasGemm" in result.stderr
