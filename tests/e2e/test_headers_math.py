"""The math library and the narrow formats of Heddle's own headers, compiled by clang."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

SOURCES = Path(__file__).parent / "headers"

FAST = {
    "expf(x)": "ex2.approx.ftz.f32",
    "std::exp(x)": "ex2.approx.ftz.f32",
    "exp10f(x)": "ex2.approx.ftz.f32",
    "logf(x)": "lg2.approx.ftz.f32",
    "log2f(x)": "lg2.approx.ftz.f32",
    "log10f(x)": "lg2.approx.ftz.f32",
    "powf(x, p[1])": "lg2.approx.ftz.f32",
    "sinf(x)": "sin.approx.ftz.f32",
    "cos(x)": "cos.approx.ftz.f32",
    "tanf(x)": "cos.approx.ftz.f32",
    "(sincosf(x, p + 1, p + 2), x)": "sin.approx.ftz.f32",
    "tanhf(x)": "tanh.approx.f32",
    "sqrtf(x)": "sqrt.approx.ftz.f32",
    "rsqrtf(x)": "rsqrt.approx.ftz.f32",
    "fdividef(x, p[1])": "div.approx.ftz.f32",
    "__fadd_rz(x, p[1])": "add.rz.ftz.f32",
    "__fsqrt_rn(x)": "sqrt.rn.ftz.f32",
    "__fdiv_rn(x, p[1])": "div.rn.ftz.f32",
}


def kernels(clang, calls, *flags):
    """The PTX of a kernel for each call."""
    source = "".join(
        f"__global__ void k{i}(float* p) {{ const float x = *p; *p = {call}; }}\n"
        for i, call in enumerate(calls)
    )
    text = clang(source, "-ptx", *flags).read_text()
    return dict(zip(calls, text.split(".entry")[1:], strict=True))


def test_each_function_is_within_its_documented_error(heddle, clang):
    program = clang(SOURCES / "math_bounds.cu")
    rows = [
        line.split() for line in heddle.output("run", "--tier=interpreter", program).splitlines()
    ]
    assert len(rows) > 150
    assert [row for row in rows if float(row[2]) > float(row[3])] == []


def test_intrinsics_round_as_the_host_does_and_overloads_agree(heddle, clang):
    assert heddle.output("run", clang(SOURCES / "math_intrinsics.cu")) == "98 checks\n"


def test_fast_math_takes_the_intrinsics(clang):
    fast = kernels(clang, FAST, "--use_fast_math")
    assert [call for call, instruction in FAST.items() if instruction not in fast[call]] == []


def test_common_functions_are_straight_code_in_floats_on_the_callers_line(clang):
    names = "exp exp2 expm1 log log2 log1p tanh sinh erf erfc normcdf asin atan cbrt sinpi"
    calls = [f"{name}f(x)" for name in names.split()] + ["powf(x, p[1])", "hypotf(x, p[1])"]
    for line, (call, text) in enumerate(kernels(clang, calls, "-lineinfo").items(), 1):
        assert not re.search(r"\.f64|\bcall\b|\.local|ld\.const|ex2|lg2", text), call
        assert set(re.findall(r"\.loc\s+(\d+ [1-9]\d*)", text)) == {f"1 {line}"}, call


@pytest.fixture(scope="module")
def narrow_hashes(module_heddle, clang):
    return module_heddle.output("run", clang(SOURCES / "narrow_formats.cu", "-O1", "-arch=sm_90"))


def test_narrow_formats_agree_on_the_host_and_the_device(narrow_hashes):
    assert "HOST DIFFERS" not in narrow_hashes
    assert "half sums 160 -32\n" in narrow_hashes
    assert "bfloat sums 160 -32\n" in narrow_hashes


def test_narrow_formats_agree_without_instructions_for_bfloats(heddle, clang, narrow_hashes):
    program = clang(SOURCES / "narrow_formats.cu", "-O1", "-arch=sm_75", "-DONLY_BFLOATS")
    assert heddle.output("run", program) == narrow_hashes[: narrow_hashes.index("\nhalf ") + 1]


def test_narrow_formats_agree_with_the_toolkits(heddle, nvcc, narrow_hashes):
    program = nvcc(SOURCES / "narrow_formats.cu", "-std=c++17", "-arch=compute_90")
    assert heddle.output("run", program) == narrow_hashes


def test_constants_are_the_toolkits(heddle, nvcc, clang):
    theirs = (nvcc.path.resolve().parents[1] / "include/math_constants.h").read_text()
    source = "#include <cstdio>\n#include <math_constants.h>\n__global__ void show() {\n"
    for name in re.findall(r"#define (CUDART_\w+)", theirs):
        source += f'printf("{name} %d %a\\n", int(sizeof({name})), double({name}));\n'
    source += "}\nint main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"
    wanted = heddle.output("run", nvcc(source))
    assert "CUDART_PI 8 0x1.921fb54442d18p+1\n" in wanted
    assert heddle.output("run", clang(source)) == wanted


@pytest.mark.parametrize("language", ["c99", "c++11"])
def test_a_host_compiler_takes_the_headers(language):
    headers = "cuda_fp4.h", "cuComplex.h", "math_constants.h"
    command = ["gcc", "-x", language[:-2], f"-std={language}", "-Wall", "-Wextra", "-Werror"]
    command += ["-fsyntax-only", f"-I{ROOT}/include", "-"]
    source = "".join(f"#include <{header}>\n" for header in headers)
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
