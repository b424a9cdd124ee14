"""`heddle --help`, `--version`, `devices` and `doctor`."""

import re

from harness import find_nvcc
from run_support import copy_installation, library


def findings(result):
    """Doctor's verdicts, by subject."""
    return {line[9:20].strip(): line.split()[0] for line in result.stdout.splitlines()}


def test_version(heddle):
    assert re.fullmatch(r"heddle \d+\.\d+\.\d+\n", heddle.output("--version"))


def test_help(heddle):
    assert heddle.output() == heddle.output("--help")
    assert {"run", "check", "cc", "devices", "doctor"} <= set(heddle.output("--help").split())
    flags = {"--tier", "--threads", "--device", "--summary", "--gpu", "-X,--nvcc-flag"}
    flags |= {"--count", "--pageable", "--timeout"}
    assert flags <= set(heddle.output("run", "--help").split())
    assert "MODEL" in heddle.output("devices", "--help")


def test_devices(heddle):
    assert re.search(r"^h100 +NVIDIA H100 .* 9\.0 +132 .*default", heddle.output("devices"), re.M)
    assert re.search(r"^  l2_cache_size +52428800$", heddle.output("devices", "h100"), re.M)


def test_doctor(heddle):
    result = heddle("doctor")
    assert result.returncode == 0, result.stdout + result.stderr
    for subject in "cores", "settings", "libraries", "interpreter", "jit", "cache", "clang":
        assert findings(result)[subject] == "ok"
    assert findings(result)["nvcc"] == ("ok" if find_nvcc() else "note")
    assert f"{'nvcc' if find_nvcc() else 'clang'} compiles .cu files" in result.stdout
    assert "clang compiles .cu files" in heddle.output("doctor", env={"HEDDLE_TOOLKIT": "none"})


def test_doctor_without_the_jit_or_a_cache(heddle, tmp_path):
    jit = [file.name for file in (heddle.path.parents[1] / "lib/heddle").glob("*jit*")]
    copy_installation(heddle, tmp_path, *jit)
    result = heddle("doctor", env={"HEDDLE_CACHE_DIR": heddle.path})
    assert result.returncode == 1
    verdicts = findings(result)
    assert (verdicts["interpreter"], verdicts["jit"], verdicts["cache"]) == (
        "ok",
        "problem",
        "note",
    )
    assert "--tier interpreter" in result.stdout


def test_doctor_outlives_a_driver_that_crashes(heddle, tmp_path):
    libraries = copy_installation(heddle, tmp_path, "libcuda.so.1")
    library(libraries / "libcuda.so.1", "#include <signal.h>\nint cuInit() { raise(SIGKILL); }")
    result = heddle("doctor")
    assert (result.returncode, findings(result)["interpreter"]) == (1, "problem")
    assert "it crashed" in result.stdout
    assert "real GPU" in findings(result)
