"""OpenACC and OpenMP target regions, in C, C++ and Fortran, through GCC."""

import re

import pytest
from check_support import assert_silent, check, line_of, marked_bugs
from client_support import PROGRAMS
from profile_support import profile
from run_support import FAILURE
from workspace import ROOT

C, FORTRAN, OPENMP = (
    ROOT / "examples" / f"saxpy_{name}" for name in ("openacc.c", "openacc.f90", "openmp.cc")
)
RIGHT = "saxpy: all 100000 results are right\n"
OUTPUTS = {
    "openmp_constructs.c": "5998999\n499500\n21125\n3822\n4044\n1115\nthread 1 of 2\n5\n",
    "openmp_constructs.cc": "44850 10000 89401 150 192 32\n",
    "openmp_constructs.f90": "439900 2401 25 10 820\n",
    "openmp_tasks.c": "281 1240\n",
}
PICKS = """#include <stdio.h>
#include "value.h"
int main(void) {
  int x = 0;
#ifdef _OPENACC
#pragma acc serial copy(x)
  x = VALUE;
#else
#pragma omp target map(x)
  x = -VALUE;
#endif
  printf("%d", x);
}
"""


def changed(source, folder, old, new):
    text = source.read_text()
    assert old in text
    path = folder / source.name
    path.write_text(text.replace(old, new))
    return path


@pytest.mark.parametrize("source", [C, FORTRAN, OPENMP], ids=lambda path: path.name)
def test_an_example_runs_its_loop_on_the_device(heddle, source):
    result = heddle("run", "--summary", source)
    assert (result.returncode, result.stdout) == (0, RIGHT), result.stderr
    assert re.search(r" 1 .*_omp_fn", result.stderr)


@pytest.mark.parametrize("source", [C, FORTRAN], ids=lambda path: path.name)
def test_correct_openacc_is_silent(heddle, source):
    checked = check(heddle, source)
    assert_silent(checked)
    assert (checked.report["launches"], checked.report["notices"]) == (1, [])


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.heavy] * ("tasks" in n)) for n in OUTPUTS]
)
def test_correct_openmp_is_right_and_silent(heddle, name):
    checked = check(heddle, PROGRAMS / name)
    assert_silent(checked)
    assert (checked.stdout, checked.report["notices"]) == (OUTPUTS[name], [])
    assert checked.report["launches"] > 0


@pytest.mark.heavy
def test_openmp_is_right_when_compiled(heddle):
    assert heddle.output("run", "--tier", "jit", OPENMP) == RIGHT


def test_each_bug_in_openmp_is_found_at_its_line(heddle):
    source = PROGRAMS / "openmp_bugs.c"
    checked = check(heddle, source)
    for kind, line in marked_bugs(source):
        checked.assert_found(kind, line)
    assert len(checked.errors) == len(marked_bugs(source)), checked.stderr
    assert "omp atomic" in checked.stderr


def test_a_region_that_runs_on_the_host_keeps_its_results(heddle):
    checked = check(heddle, "-X", "-foffload=disable", OPENMP)
    assert (checked.stdout, checked.report["launches"]) == (RIGHT, 0)


@pytest.mark.parametrize("source", [C, OPENMP], ids=lambda path: path.name)
def test_an_overrun_by_one_element_is_found_at_its_line(heddle, source, tmp_path):
    wrong = changed(source, tmp_path, "2 * x[i];", "2 * x[i + 1];")
    check(heddle, wrong).assert_found("out-of-bounds", line_of(wrong, "x[i + 1]"))


def test_a_dependence_in_a_parallel_loop_is_a_race(heddle, tmp_path):
    wrong = changed(FORTRAN, tmp_path, "+ y(i)", "+ y(n + 1 - i)")
    check(heddle, wrong).assert_found("race-global", line_of(wrong, "n + 1 - i"))


@pytest.mark.parametrize("source", [C, OPENMP], ids=lambda path: path.name)
def test_a_loop_is_profiled(heddle, source):
    [launch] = profile(heddle, ["h100"], source)["h100"]["launches"]
    assert launch["counters"]["fp32_flops"] == 200_000


def test_a_flag_chooses_the_model_and_a_changed_header_is_noticed(heddle, tmp_path):
    folder = tmp_path / "two words"
    folder.mkdir()
    (folder / "a.c").write_text(PICKS)
    (folder / "value.h").write_text("#define VALUE 1")
    assert heddle.output("run", "-X", "-fopenacc", folder / "a.c") == "1"
    assert heddle.output("run", "-X", "-fopenmp", folder / "a.c") == "-1"
    (folder / "value.h").write_text("#define VALUE 2")
    assert heddle.output("run", "-X", "-fopenacc", folder / "a.c") == "2"


def test_an_asynchronous_region_frees_its_data(heddle, tmp_path):
    source = changed(C, tmp_path, "copy(y)", "copy(y) async")
    source = changed(source, tmp_path, "x[i];\n", "x[i];\n#pragma acc wait\n")
    result = heddle("run", source)
    assert (result.returncode, result.stdout, result.stderr) == (0, RIGHT, "")


def test_a_fault_in_an_asynchronous_region_ends_the_program(heddle, tmp_path):
    source = changed(C, tmp_path, "copy(y)", "copy(y) async")
    source = changed(source, tmp_path, "x[i];\n", "x[i + (1L << 33)];\n#pragma acc wait\n")
    result = heddle("run", source)
    assert result.returncode == 1
    assert "illegal address" in result.stderr


def test_fortran_leaves_no_modules_behind(heddle, tmp_path):
    count = "print '(i0)', acc_get_num_devices(acc_device_nvidia)"
    (tmp_path / "a.f90").write_text(f"module m\r\nend module\r\nUSE OpenACC\r\n{count}\r\nend")
    assert heddle.output("run", "--count", 2, "a.f90", cwd=tmp_path) == "2\n"
    assert [path.name for path in tmp_path.iterdir()] == ["a.f90"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("int main() {}", "has no OpenACC or OpenMP"),
        (PICKS, "has both OpenACC and OpenMP"),
        ("#pragma acc routine\nwrong", "gcc could not compile"),
    ],
    ids=["neither", "both", "wrong"],
)
def test_a_source_that_will_not_do(heddle, tmp_path, text, words):
    (tmp_path / "a.c").write_text(text)
    result = heddle("run", tmp_path / "a.c")
    assert result.returncode == FAILURE
    assert words in result.stderr


def test_a_gcc_that_cannot_offload_is_named(heddle, tmp_path):
    (tmp_path / "gcc").write_text("#!/bin/sh\necho 14\n")
    (tmp_path / "gcc").chmod(0o755)
    result = heddle("run", C, env={"PATH": tmp_path})
    assert result.returncode == FAILURE
    assert "install gcc-14-offload-nvptx" in result.stderr


def test_a_script_with_a_sources_name_is_run(heddle, tmp_path):
    (tmp_path / "a.c").write_text("#!/bin/sh\necho ran\n")
    (tmp_path / "a.c").chmod(0o755)
    assert heddle.output("run", tmp_path / "a.c") == "ran\n"
