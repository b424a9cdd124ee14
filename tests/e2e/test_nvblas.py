"""NVBLAS sends a plain BLAS program's level-3 calls to the virtual GPU."""

import json
import subprocess
from pathlib import Path

import pytest
from check_support import assert_silent, check
from profile_support import profile_json

SOURCE = Path(__file__).parent / "nvblas/level3.cu"
ROUTINES = 30
WITHOUT_CUDA = ("-x", "c++", "-cudart=none")


@pytest.fixture(autouse=True)
def installed(heddle_path):
    if not (heddle_path.parents[1] / "lib/heddle/libnvblas.so").exists():
        pytest.skip("this build has no libraries, as its toolkit lacks their headers")


@pytest.fixture
def linked(nvcc):
    return nvcc(SOURCE, *WITHOUT_CUDA, "-lnvblas")


@pytest.fixture
def plain(nvcc):
    return nvcc(SOURCE, *WITHOUT_CUDA, "-lblas")


@pytest.fixture
def expected(plain):
    """Here the CPU's BLAS is the specification of how the arguments are passed."""
    output = subprocess.check_output([plain], text=True)
    assert len(output.splitlines()) == ROUTINES
    return output


def launches(heddle, *command, **options):
    return json.loads(profile_json(heddle, *command, **options))["launches"]


def test_a_linked_program_needs_no_configuration(heddle, linked, expected, tmp_path):
    result = heddle("run", linked, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, expected, "")
    assert_silent(check(heddle, linked, cwd=tmp_path))
    names = {launch["kernel"] for launch in launches(heddle, linked, cwd=tmp_path)}
    assert len(names) == ROUTINES
    assert "cublasXtZher2k" in names


@pytest.mark.parametrize("library", ["libnvblas.so", "libnvblas.so.13"])
def test_it_can_be_preloaded(heddle, plain, expected, tmp_path, library):
    (tmp_path / "nvblas.conf").write_text("NVBLAS_TRACE_LOG_ENABLED\n")
    result = heddle("run", "env", f"LD_PRELOAD={library}", plain, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, expected)
    assert result.stderr.count("[gpu]") == len(result.stderr.splitlines()) == ROUTINES


def test_the_configuration_may_be_saved_on_windows(heddle, linked, expected, tmp_path):
    (tmp_path / "nvblas.conf").write_bytes(b"\xef\xbb\xbfNVBLAS_TRACE_LOG_ENABLED\r\n")
    result = heddle("run", linked, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, expected)
    assert result.stderr.count("[gpu]") == len(result.stderr.splitlines()) == ROUTINES


def test_the_configuration_can_keep_a_routine_on_the_cpu(heddle, linked, expected, tmp_path):
    settings, log = tmp_path / "settings", tmp_path / "log"
    settings.write_text(
        f"# A comment.\nNVBLAS_LOGFILE {log}\nNVBLAS_TRACE_LOG_ENABLED\n"
        "NVBLAS_CPU_BLAS_LIB libblas.so.3\nNVBLAS_GPU_DISABLED_DTRSM  # Another.\n"
        "NVBLAS_AUTOPIN_MEM_ENABLED\nNVBLAS_CPU_RATIO_CGEMM 0.07\nNVBLAS_SPEED 11\n"
    )
    result = heddle("run", linked, env={"NVBLAS_CONFIG_FILE": settings})
    assert (result.returncode, result.stdout) == (0, expected)
    assert result.stderr == f"heddle: warning: {settings}:8: NVBLAS ignores `NVBLAS_SPEED 11`\n"
    lines = log.read_text().splitlines()
    assert len(lines) == ROUTINES
    assert [line for line in lines if "[gpu]" not in line] == ["[NVBLAS] dtrsm[cpu]"]


def test_the_listed_devices_share_a_product(heddle, linked, expected, tmp_path):
    (tmp_path / "nvblas.conf").write_text("NVBLAS_GPU_LIST ALL\nNVBLAS_TILE_DIM 2\n")
    assert heddle.output("run", "--count", 2, linked, cwd=tmp_path) == expected
    every = launches(heddle, "--count", 2, linked, cwd=tmp_path)
    assert sum(launch["kernel"] == "cublasXtSgemm" for launch in every) == 2


def test_a_device_that_is_not_there_leaves_the_work_to_the_cpu(heddle, plain, expected, tmp_path):
    (tmp_path / "nvblas.conf").write_text("NVBLAS_GPU_LIST 7\n")
    result = heddle("run", "env", "LD_PRELOAD=libnvblas.so", plain, cwd=tmp_path)
    assert result.stdout == expected
    assert "NVBLAS_GPU_LIST names a device that there is not" in result.stderr


def test_a_bad_argument_is_never_passed_over(heddle, linked, plain, tmp_path):
    assert "gives no result for sgemm" in heddle("run", linked, "bad", cwd=tmp_path).stderr
    result = heddle("run", "env", "LD_PRELOAD=libnvblas.so", plain, "bad", cwd=tmp_path)
    assert "SGEMM" in result.stdout + result.stderr
