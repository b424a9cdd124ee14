"""The `heddle` package's arrays, and what PyTorch's CUDA wheels are told."""

import shutil
import subprocess
import sys
import tomllib

import pytest
from check_support import assert_silent, check
from client_support import PROGRAMS
from gpu_support import has_gpu
from run_support import ACTIVITY, library
from test_loader import MOCK_RUNTIME, python, stripped
from workspace import ROOT

ADVICE = "heddle: error: PyTorch's own CUDA operations cannot run on a CPU"


@pytest.mark.parametrize("case", ["round_trips", "views", "interface", "lifetimes", "refusals"])
def test_arrays(heddle, case):
    assert_silent(check(heddle, "--count", 2, sys.executable, PROGRAMS / "with_arrays.py", case))


@pytest.mark.parametrize("verb", ["run", "check", "profile"])
def test_the_package_is_found_beside_the_users_own(heddle, tmp_path, verb):
    (tmp_path / "mine.py").touch()
    code = "import mine, heddle, sys; print('numpy' in sys.modules, heddle.zeros(1).numpy())"
    output = heddle.output(verb, sys.executable, "-c", code, env={"PYTHONPATH": tmp_path})
    assert output == "False [0.]\n"


def test_outside_heddle_it_says_what_to_do():
    if has_gpu():
        pytest.skip("it works on the GPU")
    command = [sys.executable, "-Bc", "import heddle; heddle.empty(1)"]
    result = subprocess.run(command, cwd=ROOT / "python", capture_output=True, text=True)
    assert "start the program with `heddle run`" in result.stderr


def test_the_package_has_the_commands_version(heddle):
    project = tomllib.loads((ROOT / "python/pyproject.toml").read_text())["project"]
    assert heddle.output("--version") == f"heddle {project['version']}\n"


def test_tritons_cache_is_apart_from_a_gpus(heddle, stand_in, tmp_path):
    command = "sh", "-c", "echo $TRITON_CACHE_DIR"
    usual, chosen = {"TRITON_CACHE_DIR": None}, {"TRITON_CACHE_DIR": tmp_path}
    assert heddle.output("run", *command, env=usual).startswith(f"{heddle.cache}/")
    assert heddle.output("run", *command, env=chosen) == f"{tmp_path}/heddle-cpu\n"
    assert stand_in.tools.output("check", *command, env=chosen) == f"{tmp_path}\n"


@pytest.mark.parametrize("runtime", ["shared", "static", "stripped"])
def test_pytorchs_kernels_get_one_message(heddle, nvcc, tmp_path, runtime):
    flags = "-shared", "-Xcompiler=-fPIC", "-gencode=arch=compute_90,code=sm_90"
    built = nvcc(ACTIVITY, *flags, "-cudart", "shared" if runtime == "shared" else "static")
    built = stripped(built, tmp_path) if runtime == "stripped" else built
    names = "libtorch_cuda.so", "libtorch_cuda_linalg.so"
    files = [shutil.copy(built, tmp_path / name) for name in names]
    result = python(heddle, "for f in sys.argv[1:]: assert ctypes.CDLL(f).compute() < 0", *files)
    assert (result.returncode, result.stderr.count("\n")) == (0, 1), result.stderr
    assert result.stderr.startswith(ADVICE)
    assert "heddle run --gpu" in result.stderr


def test_pytorch_is_imported_in_silence_and_told_when_it_calls_cudnn(heddle, tmp_path):
    eager = MOCK_RUNTIME + "__attribute__((constructor)) void start() { cudaFree(0); }"
    needed = [
        library(tmp_path / "libcusparseLt.so.0", eager, "-Wl,-Bsymbolic"),
        library(tmp_path / "libcudnn.so.9", MOCK_RUNTIME),
    ]
    flags = "-Wl,--no-as-needed", *needed, f"-Wl,-rpath,{tmp_path}"
    torch = library(tmp_path / "libtorch_global_deps.so", "", *flags)
    code = "ctypes.CDLL(sys.argv[1])"
    assert python(heddle, code, torch).stderr == ""
    result = python(heddle, code + "; ctypes.CDLL('libcudnn.so.9').cudaFree(None)", torch)
    assert (result.stderr.startswith(ADVICE), result.stderr.count("\n")) == (True, 1)


def test_a_log_callback_hears_why_a_call_failed(heddle):
    code = """
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_size_t, c_void_p
import heddle
driver, handle, module = ctypes.CDLL("libcuda.so.1"), c_void_p(), c_void_p()
listener = CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_size_t)(
    lambda data, level, text, size: print(data, level, len(text) == size, b"not PTX" in text))
assert driver.cuLogsRegisterCallback(None, None, None) == 1
assert driver.cuLogsRegisterCallback(listener, c_void_p(5), byref(handle)) == 0
heddle.synchronize()
for status in 0, 1:
    assert driver.cuModuleLoadData(byref(module), bytes([1] * 64)) != 0
    assert driver.cuLogsUnregisterCallback(handle) == status
"""
    result = python(heddle, code)
    assert (result.returncode, result.stdout) == (0, "5 0 True True\n"), result.stderr
