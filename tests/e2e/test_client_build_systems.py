"""Projects that CMake and make build for the `native` GPU, and test, under Heddle."""

import json
import re
import shutil

import pytest
from check_support import assert_silent, check, line_of
from profile_support import profile_json
from run_support import summary_rows
from workspace import ROOT

PROJECT = ROOT / "examples/project"


def without_line_information(folder):
    """A copy of the project. Line information would leave the PTX in the cubin anyway."""
    shutil.copytree(PROJECT, folder, ignore=shutil.ignore_patterns("reverse"))
    for name in ("CMakeLists.txt", "Makefile"):
        (folder / name).write_text((PROJECT / name).read_text().replace("-lineinfo", "-g"))
    return folder


@pytest.fixture(scope="module")
def ctest(module_heddle, tmp_path_factory):
    """The command that tests the project, which CMake has built."""
    folder = tmp_path_factory.mktemp("cmake")
    source, build = without_line_information(folder / "source"), folder / "build"
    module_heddle.output("run", "cmake", "-G", "Ninja", "-S", source, "-B", build)
    module_heddle.output("run", "cmake", "--build", build)
    return ["ctest", "--test-dir", build]


def test_ctest_runs_its_tests_on_heddle(module_heddle, ctest):
    result = module_heddle("run", "--summary", *ctest, "-j2")
    assert "100% tests passed, 0 tests failed out of 2" in result.stdout, result.stdout
    assert summary_rows(result.stderr)["reverse(int const*, int*, int)"] == (2, "-")


def test_ctest_is_checked_and_profiled(module_heddle, ctest):
    checked = check(module_heddle, *ctest)
    assert_silent(checked)
    assert (checked.report["processes"], checked.report["launches"]) == (2, 2)
    launches = json.loads(profile_json(module_heddle, *ctest))["launches"]
    assert [(each["process"], each["kernel"]) for each in launches] == [
        (0, "reverse"),
        (1, "reverse"),
    ]


def test_make_builds_a_test_whose_bug_is_found(heddle, tmp_path):
    shutil.copy(PROJECT / "Makefile", tmp_path)
    source = (PROJECT / "reverse.cu").read_text().replace("if (i < n) to", "if (i <= n) to")
    (tmp_path / "reverse.cu").write_text(source)
    checked = check(heddle, "--device", "t4", "make", "-C", tmp_path, "test")
    assert "GPU 0: Tesla T4" in checked.stdout
    assert "reverse: 1024 of 1024 results are right" in checked.stdout
    checked.assert_found("out-of-bounds", line_of(source, "i <= n"))


@pytest.mark.parametrize(
    ("device", "words", "variables", "target"),
    [
        ("h100", "-arch=native", {}, "90"),
        ("t4", "--gpu-architecture native", {}, "75"),
        ("k20", "-arch native", {}, "75"),
        ("a100", "", {"NVCC_APPEND_FLAGS": "-arch=native -O1"}, "80"),
        ("rtx4090", "", {"NVCC_PREPEND_FLAGS": "--gpu-architecture native -O1"}, "89"),
    ],
)
def test_native_keeps_the_ptx_of_the_virtual_gpu(heddle, device, words, variables, target):
    command = ["nvcc", *words.split(), "--dryrun", "-c", PROJECT / "reverse.cu", "-o", "native"]
    result = heddle("run", "--device", device, *command, env=variables)
    assert set(re.findall(r"kind=(\w+),sm=(\d+)", result.stderr)) == {
        ("elf", target),
        ("ptx", target),
    }, result.stderr
    assert '-o "native"' in result.stderr


def test_other_programs_keep_their_arguments(heddle):
    assert heddle.output("run", "echo", "-arch=native") == "-arch=native\n"
