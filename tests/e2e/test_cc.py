"""`heddle cc`: the programs that it makes."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from check_support import build, check, lines_of, marked_line
from harness import TIMEOUT_SECONDS, find_nvcc
from profile_support import profile_json
from run_support import FAILURE, assert_refused
from without_nvcc import REASON

PROGRAMS = Path(__file__).parent / "cc"
PROJECT_OUTPUT = "121 3 11\n"


def alone(heddle, *command, cwd=None, **variables):
    """The stdout of a command that must succeed, and that Heddle does not start."""
    result = subprocess.run(
        command,
        cwd=cwd,
        env=heddle.env | variables,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(PROGRAMS / "project", tmp_path / "a project")


def test_what_plain_clang_lacks(heddle, clang):
    assert alone(heddle, clang(PROGRAMS / "dialect.cu", "-arch=sm_90")).splitlines() == [
        "before main",
        "9 6 0 managed 1",
        "cluster of 4",
        "sm 900 of 900, fused 1",
    ]


@pytest.mark.parametrize("flag", ["-lineinfo", "-G", "-rdc=true"])
def test_code_means_what_it_does_to_nvcc(heddle, tmp_path, flag):
    flags = ["-arch=sm_90a", "-Xcompiler=-fopenmp,-msse4.2", flag]
    heddle.output("cc", "--compiler=clang", "-c", *flags, PROGRAMS / "meaning.cu", cwd=tmp_path)
    heddle.output("cc", "--compiler=clang", "meaning.o", cwd=tmp_path)
    assert alone(heddle, tmp_path / "a.out").splitlines() == [
        "9 9 8, 1 release, 4 1",
        "164 -46 -23486 0, 2147483647 0",
        "5 of 12 bytes, 900",
    ]


def test_plain_arguments_and_conversions_cost_nothing_more(clang):
    source = """
        __device__ __noinline__ int sum(float4 v) { return v.x + v.y + v.z + v.w; }
        __global__ void k(int* out, float4* in) { *out = sum(*in); }
    """
    ptx = clang(source, "-ptx").read_text()
    assert [text for text in ("cvt.rzi.s32.f32", ".local", "setp") if text in ptx] == [
        "cvt.rzi.s32.f32"
    ]


@pytest.mark.parametrize("statement", ["*n = *x", "*x = *n"])
def test_a_conversion_of_128_bits_is_refused(heddle, tmp_path, statement):
    (tmp_path / "a.cu").write_text(f"__global__ void k(__int128* n, float* x) {{ {statement}; }}")
    result = heddle("cc", "--compiler=clang", "-ptx", "a.cu", cwd=tmp_path)
    assert_refused(result, FAILURE, "between __int128 and floating point")


def test_a_long_double_that_both_sides_see_is_warned_of(heddle, tmp_path):
    (tmp_path / "a.cu").write_text("""
        struct Both { long double wide; int after; };
        struct OfHost { long double wide; int after; } ofHost;
        __global__ void k(Both both, int* out) { *out = both.after; }
    """)
    result = heddle("cc", "--compiler=clang", "-c", "a.cu", cwd=tmp_path)
    assert re.findall(r"a.cu: (\S+) holds a long double", result.stderr) == ["Both"]


def test_a_toolkit_on_the_path_hides_no_header(heddle, tmp_path):
    (tmp_path / "toolkit/crt").mkdir(parents=True)
    for name in "crt/host_defines.h", "cuda_runtime.h":
        (tmp_path / "toolkit" / name).write_text("#error the toolkit's")
    (tmp_path / "toolkit/library.h").touch()
    (tmp_path / "a.cu").write_text("#include <library.h>")
    for flag, path in ("-Itoolkit", None), ("-Xcompiler=-Itoolkit", None), ("-g", "toolkit"):
        result = heddle(
            "cc", "--compiler=clang", "-M", flag, "a.cu", cwd=tmp_path, env={"CPATH": path}
        )
        assert "toolkit/library.h" in result.stdout, result.stderr


def test_findings_have_the_users_lines(heddle, clang):
    source = PROGRAMS / "lines.cu"
    program = build(clang, source)
    checked = check(heddle, program)
    atomic, read = sorted(checked.errors, key=lambda error: error["locations"][0]["file"])
    assert lines_of(read)[0] == marked_line(PROGRAMS / "lines.h", "load")
    assert lines_of(atomic) == [marked_line(source, "atomic")]
    assert f"lines.cu:{marked_line(source, 'read')})" in checked.stderr
    for mark in "allocation", "launch":
        assert f"// @{mark}" in checked.stderr
    assert "/include/" not in checked.stderr


def test_a_profile_has_the_users_lines(heddle, clang):
    source = """
        __global__ void stride(float* data) { atomicAdd(&data[threadIdx.x], __ldg(data + 1)); }
        int main() {
          float* data;
          cudaMalloc(&data, 128);
          stride<<<1, 32>>>(data);
        }
    """
    report = profile_json(heddle, build(clang, source))
    assert set(re.findall(r'"file": ?"[^"]*?([^/"]*)"', report)) == {"program.cu"}


def test_make_with_clang(heddle, project):
    make = ["make", f"NVCC='{heddle.path}' cc --compiler=clang"]
    alone(heddle, *make, cwd=project)
    assert alone(heddle, project / "app") == PROJECT_OUTPUT
    assert (project / "main.d").read_text() == "main.o : main.cu \\\n    parts.h\n\nparts.h:\n"

    def link(*files):
        return heddle("cc", "--compiler=clang", *files, "-o", "other", cwd=project)

    missing, twice = link("main.o", "seven.o"), link("main.o", "seven.o", "scale.o", "scale.o")
    assert (missing.returncode, twice.returncode) == (1, 1)
    assert "undefined reference to `scaled(int) [clone .device]" in missing.stderr
    assert "multiple definition of `scaled(int) [clone .device]" in twice.stderr

    # The library has `main` too, so the program is nothing else.
    assert link("-shared", "main.o", "seven.o", "libscale.a").returncode == 0
    alone(heddle, "g++", project / "other", "-o", project / "app")
    assert alone(heddle, project / "app") == PROJECT_OUTPUT


def test_cmake_with_clang(heddle, project):
    toolchain = heddle.path.parents[1] / "lib/heddle/cmake/toolchain.cmake"
    alone(
        heddle, "cmake", "-Bout", "--toolchain", toolchain, "-DHEDDLE_COMPILER=clang", cwd=project
    )
    alone(heddle, "cmake", "--build", "out", cwd=project)
    assert alone(heddle, project / "out/app") == PROJECT_OUTPUT


def test_nvcc_keeps_the_ptx_and_links_our_runtime(heddle, tmp_path):
    if not find_nvcc():
        pytest.skip(REASON)
    source = tmp_path / "a.cu"
    source.write_text("""
        #include <cstdio>
        __global__ void show() { printf("%d\\n", __NVCC__); }
        int main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }
    """)
    flags = ["-gencode", "arch=compute_80,code=sm_80", "-cudart", "static"]
    heddle.output("cc", *flags, source, cwd=tmp_path)
    toolkit = str(find_nvcc().parents[1] / "lib64")
    assert alone(heddle, tmp_path / "a.out", LD_LIBRARY_PATH=toolkit) == "1\n"


def test_a_source_runs_with_no_toolkit(heddle, tmp_path):
    (tmp_path / "app.cu").write_text("""
        #ifdef __CUDA_ARCH__
        #include "device only.h"
        #else
        #define VALUE 0
        #endif
        #warning compiling
        __global__ void show() { printf("%d\\n", VALUE + EXTRA); }
        int main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }
    """)

    def run():
        result = heddle(
            "run", "-X-DEXTRA=5", "app.cu", cwd=tmp_path, env={"HEDDLE_TOOLKIT": "none"}
        )
        return result.stdout, result.stderr.count("warning: compiling")

    (tmp_path / "device only.h").write_text("#define VALUE 1")
    assert run() == ("6\n", 1)
    assert run() == ("6\n", 0)
    (tmp_path / "device only.h").write_text("#error on purpose")
    result = heddle("run", "-X-DEXTRA=5", "-X--compiler=clang", "app.cu", cwd=tmp_path)
    assert result.returncode == FAILURE
    assert "on purpose" in result.stderr
    assert result.stderr.endswith("clang could not compile app.cu\n")


@pytest.mark.parametrize(
    ("flags", "wanted", "unwanted"),
    [
        ([], ["fma.rn.f32", "div.rn.f32", "sqrt.rn.f32"], ["unused", ".ftz", ".loc"]),
        (["--use_fast_math"], ["div.approx.ftz", "sqrt.approx.ftz", "sin.approx"], ["div.rn"]),
        (["-fmad=false", "-prec-div=false", "-G"], ["mul.rn.f32", "div.full.f32", ".loc"], []),
    ],
)
def test_arithmetic(clang, flags, wanted, unwanted):
    source = """
        __device__ int unused() { return 1; }
        __global__ void k(float* x) {
          x[0] = x[1] * x[2] + x[3];
          x[4] = x[5] / sqrtf(x[6]);
        #ifndef __CUDACC_DEBUG__
          x[7] = sinf(x[8]);
        #endif
        }
    """
    ptx = clang(source, "-ptx", *flags).read_text().replace(".local", "")
    assert [text for text in wanted + unwanted if text in ptx] == wanted


def test_loops_are_unrolled_as_by_nvcc(clang):
    source = """
        __global__ void counted(float* x) {
          float v[64];
          for (int i = 0; i < 64; ++i) v[i] = x[i * 32];
          for (int i = 0; i < 64; ++i) x[i * 32] = v[63 - i] / v[i];
        }
        __global__ void open(int* x, int n) { for (int i = 0; i < n; ++i) x[i * 32] = i; }
    """
    ptx = clang(source, "-ptx").read_text()
    assert (ptx.count(".local"), ptx.count("st.global.u32")) == (0, 4 + 1)


def test_device_code_of_another_file_needs_rdc(heddle, tmp_path):
    (tmp_path / "a.cu").write_text("__device__ void far(int);\n__global__ void k() { far(1); }")
    result = heddle("cc", "--compiler=clang", "-c", "a.cu", cwd=tmp_path)
    assert_refused(result, FAILURE, "uses far(int)", "-rdc=true")
