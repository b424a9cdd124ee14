"""Kernels that are compiled as a program runs: CuPy's, Numba's and Triton's, and their like."""

import importlib.util
import re
import sys
import textwrap
from pathlib import Path

import pytest
from check_support import FINDINGS, line_of
from profile_support import counts_by_line, named

PROGRAMS = Path(__file__).parent / "clients"
CTYPES, CUPY, NUMBA, TORCH = (
    PROGRAMS / f"with_{name}.py" for name in ("ctypes", "cupy", "numba", "torch")
)


def need(*packages):
    for package in packages:
        if not importlib.util.find_spec(package):
            pytest.skip(f"needs the Python package {package}")


def overruns(checked):
    """The place of each error, by its kernel's plain name. All must be out of bounds."""
    assert {error["kind"] for error in checked.errors} == {"out-of-bounds"}, checked.stderr
    assert checked.status == FINDINGS
    places = (error["locations"][0] for error in checked.errors)
    return {place["kernel"].split("(")[0].split("::")[-1]: place for place in places}


def assert_at(place, script, text):
    assert (place.get("file"), place.get("line")) == (str(script), line_of(script, text)), place


def text_at(place):
    return Path(place["file"]).read_text().splitlines()[place["line"] - 1]


def assert_all_checked(checked, output):
    checked.assert_clean()
    assert (checked.stdout, checked.report["unchecked"]) == (output, []), checked.stderr


@pytest.fixture
def with_ctypes(nvcc):
    libraries = nvcc.path.parents[1] / "lib64"
    return sys.executable, CTYPES, libraries


@pytest.fixture
def with_compilers(with_ctypes):
    for name in "libnvrtc.so.13", "libnvJitLink.so.13":
        if not (with_ctypes[-1] / name).exists():
            pytest.skip(f"this toolkit has no {name}")
    return with_ctypes


def test_a_source_in_the_script_gets_its_lines_even_from_a_cached_cubin(
    gpu, with_compilers, tmp_path
):
    for how in "nvrtc", "cached":
        checked = gpu.check(*with_compilers, how, 64, tmp_path / "cubin")
        place = overruns(checked)["shift"]
        assert_at(place, CTYPES, "// the read")
        assert place["stack"][1]["line"] == line_of(CTYPES, "// the write")


def test_a_script_with_crlf_and_an_indented_source(gpu, with_compilers, tmp_path):
    python, _, libraries = with_compilers
    before, source, after = re.split(r'(?<=SOURCE = )(""".*?""")', CTYPES.read_text(), flags=re.S)
    source = f"__import__('textwrap').dedent({textwrap.indent(source, 4 * ' ')})"
    script = tmp_path / "saved.py"
    script.write_text(before + source + after, newline="\r\n")
    plain, saved = (
        overruns(gpu.check(python, each, libraries, "nvrtc", 64))["shift"]
        for each in (CTYPES, script)
    )
    assert_at(saved, script, "// the read")
    assert saved["column"] == plain["column"] + 4


@pytest.mark.parametrize("how", ["generated", "link-cubin"])
def test_the_source_can_be_read_though_its_file_never_was(gpu, with_compilers, how):
    assert "// the read" in text_at(overruns(gpu.check(*with_compilers, how, 64))["shift"])


@pytest.mark.parametrize("how", ["link-ptx", "link-lto", "link-lto-lines"])
def test_lines_come_through_nvjitlink(gpu, with_compilers, how):
    place = overruns(gpu.check(*with_compilers, how, 64))["shift"]
    assert (Path(place["file"]).name, place["line"]) == ("gone.cu", 3)


def test_counters_by_the_scripts_lines(gpu, with_compilers):
    kernel = named(gpu.profile(*with_compilers, "nvrtc", 65)["kernels"], "shift")
    assert counts_by_line(kernel, "global_load_sectors") == {line_of(CTYPES, "// the read"): 10}
    assert counts_by_line(kernel, "global_store_sectors") == {line_of(CTYPES, "// the write"): 8}


def test_without_a_cache_there_are_checks_but_no_lines(gpu, with_compilers):
    checked = gpu.check(*with_compilers, "nvrtc", 64, env={"HEDDLE_CACHE_DIR": "/dev/null/none"})
    assert "line" not in overruns(checked)["shift"]
    assert "may have no source lines" in checked.stderr


def test_run_leaves_the_compilers_alone(gpu, with_compilers, tmp_path):
    gpu(*with_compilers, "nvrtc", 65, tmp_path / "cubin")
    assert b".nv_debug_ptx_txt" not in (tmp_path / "cubin").read_bytes()


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("TRITON_CACHE_DIR", "."),
        ("TRITON_HOME", ".triton/cache"),
        ("TORCHINDUCTOR_CACHE_DIR", "triton/0"),
    ],
)
def test_tritons_cache_gives_the_users_line(gpu, nvcc, with_ctypes, tmp_path, variable, below):
    source = PROGRAMS / "like_triton.ptx"
    cubin = nvcc(source, "-cubin", "-lineinfo", "-arch=sm_90").read_bytes()
    # The decoy has the same size, but was built from other lines.
    for key, binary, text in ("A", cubin[::-1], ""), ("B", cubin, source.read_text()):
        folder = tmp_path / below / key
        folder.mkdir(parents=True)
        (folder / "shift.cubin").write_bytes(binary)
        (folder / "shift.ptx").write_text(text)
    env = {"TRITON_CACHE_DIR": None, variable: tmp_path}
    checked = gpu.check(*with_ctypes, "cached", 64, folder / "shift.cubin", env=env)
    place = overruns(checked)["shift"]
    assert (place["file"], place["line"], place["column"]) == ("/project/core.py", 5, 9)
    assert [frame["line"] for frame in place["stack"]] == [263, 293, 5]


@pytest.mark.parametrize("verb", ["run", "check", "profile"])
def test_only_the_tools_move_the_clients_caches(gpu, tmp_path, verb):
    env = {"CUPY_CACHE_DIR": None, "NUMBA_CACHE_DIR": tmp_path}
    result = gpu.tools(verb, "sh", "-c", 'echo "$CUPY_CACHE_DIR:$NUMBA_CACHE_DIR"', env=env)
    moved = f"{gpu.heddle.cache}/clients-1/cupy:{tmp_path}/heddle\n"
    assert result.stdout == (f":{tmp_path}\n" if verb == "run" else moved)


@pytest.mark.parametrize("verb", ["run", "check", "profile"])
def test_the_virtual_gpu_has_other_caches_again(heddle, tmp_path, verb):
    env = {"CUPY_CACHE_DIR": None, "NUMBA_CACHE_DIR": tmp_path}
    command = heddle.path, "run", "sh", "-c", 'echo "$CUPY_CACHE_DIR:$NUMBA_CACHE_DIR"'
    moved = f"{heddle.cache}/clients-1/cupy-cpu:{tmp_path}/heddle-cpu\n"
    assert heddle(verb, *command, env=env).stdout == moved


def test_numba(gpu):
    need("numba_cuda")
    assert_all_checked(gpu.check(sys.executable, NUMBA, "clean"), "1047552\n")

    places = overruns(gpu.check(sys.executable, NUMBA, "buggy"))
    assert places.keys() == {"shift", "without_lines"}
    assert_at(places["shift"], NUMBA, "# the read")
    assert_at(places["without_lines"], NUMBA, "out[i] *= 2")

    kernel = named(gpu.profile(sys.executable, NUMBA, "clean")["kernels"], "shift")
    assert counts_by_line(kernel, "global_load_sectors") == {line_of(NUMBA, "# the read"): 159}


def test_cupy_clean_and_its_counters(gpu):
    need("cupy")
    checked = gpu.check(*gpu.with_static_runtime(sys.executable, CUPY, "clean"))
    assert_all_checked(checked, "1047552\n")
    assert any("set_allocator(None)" in notice for notice in checked.report["notices"])

    # By now its kernels come from its cache.
    kernels = gpu.profile(*gpu.with_static_runtime(sys.executable, CUPY, "clean"))["kernels"]
    sectors = counts_by_line(named(kernels, "shift"), "global_load_sectors")
    assert sectors == {line_of(CUPY, "// the read"): 159}
    assert named(kernels, "ahead")["counters"]["global_store_sectors"] == 128


def test_cupy_buggy(gpu):
    need("cupy")
    places = overruns(gpu.check(*gpu.with_static_runtime(sys.executable, CUPY, "buggy")))
    assert places.keys() == {"shift", "ahead"}
    assert_at(places["shift"], CUPY, "// the read")
    assert "y = x[i + by]" in text_at(places["ahead"])


def test_cublas_is_listed_and_its_result_counts_as_written(real_gpu):
    need("cupy")
    checked = real_gpu.check(sys.executable, CUPY, "blas")
    checked.assert_clean()
    assert checked.stdout == "74752\n"
    assert any("gemm" in entry["kernel"].lower() for entry in checked.report["unchecked"])


@pytest.fixture
def torch_env(tmp_path):
    need("torch", "triton")
    return {
        "TRITON_CACHE_DIR": None,
        "TRITON_HOME": tmp_path,
        "TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor",
        "TORCHINDUCTOR_COMPILE_THREADS": 1,
    }


def test_triton_clean(real_gpu, torch_env):
    checked = real_gpu.check(sys.executable, TORCH, "clean", 4096, env=torch_env)
    checked.assert_clean()
    assert (checked.stdout, checked.report["launches"]) == ("4095\n", 1), checked.stderr
    assert any("FillFunctor" in entry["kernel"] for entry in checked.report["unchecked"])
    assert any("PYTORCH_NO_CUDA_MEMORY_CACHING" in notice for notice in checked.report["notices"])


# A tensor of 12 MiB has an allocation of its own. A small one has only if the pool is off.
@pytest.mark.parametrize(("count", "no_pool"), [(3 << 20, None), (4096, 1)])
def test_triton_buggy(real_gpu, torch_env, count, no_pool):
    env = torch_env | {"PYTORCH_NO_CUDA_MEMORY_CACHING": no_pool}
    checked = real_gpu.check(sys.executable, TORCH, "buggy", count, env=env)
    assert_at(overruns(checked)["shift"], TORCH, "# the read")


def test_triton_counters(real_gpu, torch_env):
    report = real_gpu.profile(sys.executable, TORCH, "clean", 4096, env=torch_env)
    kernel = named(report["kernels"], "shift")
    assert counts_by_line(kernel, "global_load_requests") == {line_of(TORCH, "# the read"): 128}
    assert counts_by_line(kernel, "shared_store_wavefronts").keys() == {line_of(TORCH, "# the sum")}


def test_torch_compile(real_gpu, torch_env):
    checked = real_gpu.check(sys.executable, TORCH, "compile", env=torch_env)
    checked.assert_clean()
    assert checked.stdout == "49152\n"
    assert checked.report["launches"] > 0, checked.stderr

    # By now its kernel comes from its cache.
    kernels = real_gpu.profile(sys.executable, TORCH, "compile", env=torch_env)["kernels"]
    kernel = next(kernel for kernel in kernels if kernel["kernel"].startswith("triton_"))
    [line] = [line for line in kernel["lines"] if "global_load_sectors" in line["counters"]]
    assert "tl.load" in line["source"]
