"""OpenCL programs, through PoCL's CUDA device."""

import json
import re
import shutil
import subprocess

import pytest
from check_support import assert_silent, check
from client_support import PROGRAMS
from profile_support import profile_json
from workspace import ROOT, development_cache

pytestmark = pytest.mark.heavy

EXAMPLE = ROOT / "examples/saxpy_opencl.c"
RIGHT = "saxpy: all 100000 results are right\n"
HEADERS = ["opencl-headers", "ocl-icd"]


def conda_environment(name, *packages):
    if not shutil.which("micromamba"):
        pytest.skip("micromamba is not in PATH, and PoCL's CUDA device comes from conda-forge")
    prefix = development_cache() / "clients" / name
    if not (prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        create = ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, *packages], check=True)
        (prefix / "complete").touch()
    return prefix


@pytest.fixture(scope="module")
def pocl():
    """With the CPU's device too, which programs would take first."""
    return conda_environment("pocl-7.1", "pocl-cuda=7.1", "pocl-cpu=7.1", *HEADERS)


@pytest.fixture
def activated(heddle, pocl, tmp_path):
    """Heddle, in a shell that has activated PoCL's environment."""
    heddle.env |= {"CONDA_PREFIX": pocl, "XDG_CACHE_HOME": tmp_path}
    return heddle


@pytest.fixture
def build(pocl, tmp_path):
    """Compiles a source with some changes to its text."""

    def compile_with(*changes, source=EXAMPLE):
        text = source.read_text()
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "a.c").write_text(text)
        flags = ["-g", f"-I{pocl}/include", f"-L{pocl}/lib", f"-Wl,-rpath,{pocl}/lib", "-lOpenCL"]
        subprocess.run(["gcc", "a.c", *flags], cwd=tmp_path, check=True)
        return tmp_path / "a.out"

    return compile_with


def warnings_in(result):
    return re.findall(r"heddle: warning: (.*)", result.stderr)


def test_the_example_runs_on_heddle(activated, build):
    result = activated("run", "--summary", build(), env={"POCL_DEVICES": "cpu"})
    assert (result.returncode, result.stdout, warnings_in(result)) == (0, RIGHT, [])
    assert re.search(r" 1 .* saxpy\n", result.stderr)


def test_pocl_is_found_through_path(heddle, pocl, build, tmp_path):
    path = f"{heddle.env['PATH']}:{pocl}/bin/"
    elsewhere = {"PATH": path, "OCL_ICD_VENDORS": tmp_path, "XDG_CACHE_HOME": tmp_path}
    result = heddle("run", "--summary", build(), env=elsewhere | {"CONDA_PREFIX": None})
    assert result.stdout == RIGHT
    assert re.search(r" 1 .* saxpy\n", result.stderr)


def test_a_spread_of_features_is_right_and_silent(activated, build):
    checked = check(activated, "--count", 2, build(source=PROGRAMS / "opencl_features.c"))
    assert_silent(checked)
    assert checked.stdout == "2 devices\nitem 3 has 1.000000\n523776 6 1023\n"
    assert checked.report["launches"] == 2


def test_a_missing_barrier_is_a_race(activated, build):
    wrong = build(("barrier(CLK_LOCAL_MEM_FENCE);", ""), source=PROGRAMS / "opencl_features.c")
    check(activated, wrong).assert_found("race-shared", 5)


def test_an_overrun_is_shown_in_the_kernels_source(activated, build):
    wrong = build(("i < count) y", "i <= count) y"))
    for _ in ("compiled", "cached"):
        checked = check(activated, wrong)
        checked.assert_found("out-of-bounds", 3)
        assert {finding["kind"] for finding in checked.findings} == {"out-of-bounds"}
        assert "if (i <= count) y[i] += 2 * x[i];" in checked.stderr


def test_the_example_is_profiled(activated, build):
    [launch] = json.loads(profile_json(activated, build()))["launches"]
    assert (launch["kernel"], launch["counters"]["fp32_flops"]) == ("saxpy", 200_000)


def test_asking_for_a_cpu_is_explained(activated, build):
    result = activated("run", build(("TYPE_DEFAULT", "TYPE_CPU")))
    [warning] = warnings_in(result)
    assert "have it ask for CL_DEVICE_TYPE_GPU" in warning


def test_finding_no_device_is_explained(heddle, build, tmp_path):
    nothing = {"OCL_ICD_VENDORS": tmp_path, "CONDA_PREFIX": None}
    result = heddle("run", build(), env=nothing)
    [warning] = warnings_in(result)
    assert result.returncode == 1
    assert re.search("finds no OpenCL device.*pocl-cuda", warning)


def test_running_on_another_device_is_explained(heddle, build, tmp_path):
    vendors = conda_environment("pocl-cpu-7.1", "pocl-cpu=7.1") / "etc/OpenCL/vendors"
    variables = {"OCL_ICD_VENDORS": vendors, "XDG_CACHE_HOME": tmp_path, "CONDA_PREFIX": None}
    result = heddle("run", build(), env=variables)
    [warning] = warnings_in(result)
    assert result.stdout == RIGHT
    assert re.search("run on another device.*pocl-cuda", warning)
