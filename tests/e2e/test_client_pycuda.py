"""PyCUDA, which is built from its source as it is installed."""

import json
import re
from pathlib import Path

import pytest
from check_support import assert_silent, check, line_of
from client_support import PROGRAMS, python_with
from profile_support import counts_by_line, named, profile_json
from workspace import ROOT

pytestmark = pytest.mark.heavy

EXAMPLE = ROOT / "examples/saxpy_pycuda.py"
RIGHT = "saxpy: all 100000 results are right\n"


@pytest.fixture
def python(heddle, tmp_path_factory):
    heddle.env["PYCUDA_CACHE_DIR"] = str(tmp_path_factory.mktemp("pycuda"))
    return python_with("pycuda")


def changed_example(folder, *changes):
    text = EXAMPLE.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path = folder / EXAMPLE.name
    path.write_text(text)
    return path


def test_the_example_runs_its_kernel_and_keeps_out_of_the_usual_cache(heddle, python):
    result = heddle("run", "--summary", python, EXAMPLE)
    assert (result.returncode, result.stdout) == (0, RIGHT), result.stderr
    assert re.search(r" 1 .*saxpy", result.stderr)
    assert [path.name for path in Path(heddle.env["PYCUDA_CACHE_DIR"]).iterdir()] == ["heddle"]


def test_it_runs_in_a_python_that_ignores_the_hooks(heddle, python):
    assert heddle.output("run", python, "-I", EXAMPLE) == RIGHT


def test_features_are_right_and_silent(heddle, python, tmp_path):
    # PyCUDA's own reductions count on a warp's lock step.
    known = tmp_path / "suppressions"
    known.write_text("version 1\nrace-shared kernel reduce_kernel_stage*\n")
    checked = check(heddle, "--suppressions", known, python, PROGRAMS / "pycuda_features.py")
    assert_silent(checked)
    assert json.loads(checked.stdout) == {
        "own options": [11, 14, 17, 20],
        "prepared": [12, 15, 18, 21],
        "legacy": [17, 20, 23, 26],
        "cubin": [20, 23, 26, 29],
        "is a cubin": True,
        "nested": [100, 101, 102, 103],
        "gpuarray": 1000.0**2,
    }


def test_an_overrun_is_found_at_the_scripts_line(heddle, python, tmp_path):
    folder = tmp_path / "é $x"
    folder.mkdir()
    script = changed_example(folder, ("i < n", "i <= n"), ("x;\n", "x; // \\\\n\n"))
    place = check(heddle, python, script).errors[0]["locations"][0]
    assert (place["file"], place["line"]) == (str(script), line_of(script, "i <= n"))


@pytest.mark.parametrize(
    ("folder", "change"),
    [("generated", ('""")', '""".replace("<", "<="))')), ('"quoted"', ("i < n", "i <= n"))],
)
def test_a_source_that_has_no_other_place_is_kept(heddle, python, tmp_path, folder, change):
    (tmp_path / folder).mkdir()
    script = changed_example(tmp_path / folder, change)
    place = check(heddle, python, script).errors[0]["locations"][0]
    assert place["file"].endswith(".cu")
    assert place["line"] == line_of(Path(place["file"]), "if (i <= n)")


def test_counters_are_by_the_scripts_line(heddle, python):
    kernel = named(json.loads(profile_json(heddle, python, EXAMPLE))["kernels"], "saxpy")
    assert counts_by_line(kernel, "global_load_sectors") == {line_of(EXAMPLE, "i < n"): 25000}
