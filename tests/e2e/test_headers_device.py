"""Heddle's headers for device code, as `heddle cc` compiles them with clang."""

import os
import re
from pathlib import Path

import pytest
from check_support import check
from test_programs import assert_prints_what_it_should, own_flags
from workspace import ROOT

PROGRAMS = Path(__file__).parent / "headers/device"
PARTS = {
    "intrinsics": ["simd", "integers", "atomics", "memory", "variables"],
    "groups": ["tiles", "partitions", "grid", "copies"],
    "wmma": ["shapes", "others"],
    "declarations": ["shared", "parameters"],
}
RECORDED = ["isa_warp_collectives", "isa_textures", "surface_accesses"]


def all_ok(parts):
    return "".join(f"{part}: ok\n" for part in parts)


@pytest.mark.parametrize("name", PARTS)
def test_functions_agree_with_plain_code_and_raise_no_alarm(heddle, clang, name):
    checked = check(heddle, clang(PROGRAMS / f"{name}.cu", "-arch=sm_90"))
    assert checked.stdout == all_ok(PARTS[name])
    checked.assert_clean()


def test_declarations_need_no_optimiser(heddle, clang):
    program = clang(PROGRAMS / "declarations.cu", "-arch=sm_90", "-G")
    assert heddle.output("run", program) == all_ok(PARTS["declarations"])


def test_groups_need_no_instruction_of_ampere(heddle, clang):
    program = clang(PROGRAMS / "groups.cu", "-arch=sm_75")
    assert heddle.output("run", program) == all_ok(PARTS["groups"])


@pytest.mark.parametrize("name", RECORDED)
def test_program_prints_what_an_h100_does(heddle, clang, name):
    source = ROOT / f"tests/programs/{name}.cu"
    program = clang(source, "-arch=sm_90", *own_flags(source))
    assert_prints_what_it_should(source, heddle.output("run", program))


def test_findings_name_the_callers_line(heddle, clang):
    source = PROGRAMS / "mistakes.cu"
    checked = check(heddle, clang(source, "-arch=sm_90", "-lineinfo"))
    marks = [re.search(r"// BUG (\S+)", line) for line in source.read_text().splitlines()]
    expected = [(mark[1], number) for number, mark in enumerate(marks, 1) if mark]
    assert len(expected) == 4
    for kind, line in expected:
        checked.assert_found(kind, line)


def test_a_constructor_of_shared_memory_is_warned_of_and_other_errors_stay(heddle, tmp_path):
    source = tmp_path / "program.cu"
    source.write_text("""struct Cell { int value = 1; };
    __global__ void kernel() {
      __shared__ Cell
        cell;
      __shared__ int set = 1;
      __shared__ Cell given{2};
      __shared__ Cell wide[2] __align__(64);
    }""")
    result = heddle("cc", "--compiler=clang", "-ptx", source, "-o", tmp_path / "program.ptx")
    assert result.returncode == 1
    assert "program.cu:4: the constructor of a __shared__ variable does not run" in result.stderr
    assert re.findall(r"program.cu:(\d+):\d+: error: initialization", result.stderr) == list("567")


def test_a_mended_source_keeps_its_lines_and_its_name(heddle, tmp_path):
    text = """\ufeff__global__ void first() { __shared__ alignas(16) int x[4]; }
    struct Cell { int value = 1; };
    __global__ void kernel(int* out) {
      __shared__ Cell
        cell;
      *out = 1000 + __LINE__;
    }"""
    (tmp_path / "a b.cu").write_bytes(text.replace("\n", "\r\n").encode())
    heddle.output("cc", "--compiler=clang", "-w", "-ptx", "-MMD", "a b.cu", cwd=tmp_path)
    assert ", 1006;" in (tmp_path / "a b.ptx").read_text()
    assert (tmp_path / "a b.d").read_text() == "a\\ b.ptx : a\\ b.cu\n"


def test_an_atomic_of_one_cluster_does_not_serve_another(heddle, clang):
    source = """__device__ int near[2], far;
    __global__ void __cluster_dims__(2) count() {
      __nv_atomic_add(&near[blockIdx.x / 2], 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_CLUSTER);
      __nv_atomic_add(&far, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_CLUSTER);
    }
    int main() { count<<<4, 1>>>(); return cudaDeviceSynchronize(); }"""
    checked = check(heddle, clang(source, "-arch=sm_90", "-lineinfo"))
    checked.assert_found("race-global", 4)
    assert len(checked.errors) == 1


def test_a_failed_assertion_names_its_place(heddle, clang):
    source = """#include <cassert>
    __global__ void positive(int x) { assert(x > 0); }
    int main() { positive<<<1, 1>>>(-1); puts(cudaGetErrorName(cudaDeviceSynchronize())); }"""
    result = heddle("run", clang(source))
    assert result.stdout == "cudaErrorAssert\n"
    assert re.search(r"program.cu:2: void positive\(int\):.*`x > 0` failed", result.stderr)


def preprocess(heddle, folder, header, **env):
    source = folder / "program.cu"
    source.write_text(f"#include <{header}>\n")
    return heddle("cc", "--compiler=clang", "-E", source, env=env)


@pytest.mark.parametrize(
    ("header", "advises"), [("thrust/absent.h", True), ("cuda/absent", True), ("absent.h", False)]
)
def test_a_missing_cccl_is_named(heddle, tmp_path, header, advises):
    result = preprocess(heddle, tmp_path, header, HEDDLE_CCCL="none")
    assert result.returncode != 0
    assert (f"<{header}> is part of CCCL" in result.stderr) == advises


@pytest.mark.parametrize(
    ("variable", "thrust", "libcudacxx"),
    [
        ("HEDDLE_CCCL", "thrust", "libcudacxx/include"),
        ("HEDDLE_CCCL", "", ""),
        ("HEDDLE_CCCL", *["nvidia/cu13/include/cccl"] * 2),
        ("VIRTUAL_ENV", *["lib/python3.12/site-packages/nvidia/cu13/include/cccl"] * 2),
    ],
)
def test_cccl_is_found(heddle, tmp_path, variable, thrust, libcudacxx):
    for file, text in [
        (Path(thrust, "thrust/version.h"), "#include <cuda/std/version>\n"),
        (Path(libcudacxx, "cuda/std/version"), "int foundIt;\n"),
    ]:
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text(text)
    assert (
        "int foundIt;"
        in preprocess(heddle, tmp_path, "thrust/version.h", **{variable: tmp_path}).stdout
    )


def test_a_folder_without_cccl_is_refused(heddle, tmp_path):
    result = preprocess(heddle, tmp_path, "cstdio", HEDDLE_CCCL=tmp_path)
    assert result.returncode != 0
    assert f"HEDDLE_CCCL is {tmp_path}, which has no Thrust" in result.stderr


@pytest.mark.heavy
def test_thrust_sorts_and_cub_scans(heddle, tmp_path):
    program = tmp_path / "cccl"
    arguments = ["cc", "--compiler=clang", "-arch=sm_90", PROGRAMS / "cccl.cu", "-o", program]
    compiled = heddle(*arguments, env={"HEDDLE_CCCL": os.environ.get("HEDDLE_CCCL")})
    if "is part of CCCL" in compiled.stderr:
        pytest.skip("there is no CCCL; set HEDDLE_CCCL")
    assert compiled.returncode == 0, compiled.stderr
    assert heddle.output("run", program) == all_ok(["sort", "scan", "atomics"])
