"""`heddle cc`: its flags. Nothing here compiles CUDA."""

import shlex
import subprocess
from pathlib import Path

import pytest
from harness import find_nvcc
from run_support import FAILURE, assert_refused, script
from without_nvcc import REASON

MOCK_NVCC = """#!/bin/sh
[ "$1" = --version ] && echo "release 13.0, V13.0.1" || echo "$@"
"""


@pytest.fixture
def cc(heddle, tmp_path):
    for name in "a.cu", "b.cu", "c.cpp", "d.o", "e.f90":
        (tmp_path / name).touch()

    def run(line, **env):
        return heddle(
            "cc", *shlex.split(line), cwd=tmp_path, env={"HEDDLE_COMPILER": "clang"} | env
        )

    return run


@pytest.fixture
def steps(cc):
    def show(line, **env):
        result = cc(f"--dryrun --keep {line}", **env)
        assert result.returncode == 0, result.stderr
        return result.stderr

    return show


@pytest.mark.parametrize(
    "spellings",
    [
        ["-DA=1 -DB", "-D A=1,B", "--define-macro=A=1 --define-macro B", "-D=A=1,B"],
        ["-Ix -Iy", "-I x,y", "--include-path=x --include-path y"],
        ["-O3", "-O 3", "--optimize=3", "-Xcompiler -O3"],
        ["-std=c++20", "-std c++20", "--std c++20"],
        ["-rdc=true", "-rdc true", "--relocatable-device-code=true"],
        ["-c -rdc=true", "-dc", "--device-c"],
        ["-lm -Lx", "-l m -L x", "--library=m --library-path x", "-lm -Lx -lcudadevrt"],
        ["-Xcompiler -fPIC,-Wall", "-Xcompiler='-fPIC -Wall'",
         "--compiler-options '\"-fPIC -Wall\"'", "-forward-unknown-to-host-compiler -fPIC -Wall"],
        ["-arch=sm_80", "-arch compute_80 -code sm_80", "--gpu-architecture=sm_80",
         "-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80",
         "--generate-code=arch=compute_80,code=[compute_80,sm_80]",
         "-gencode 'arch=compute_80,code=\"sm_80,compute_80\"'"],
        ["-arch=native", "-arch=sm_90"],
        ["--use_fast_math", "-use_fast_math"],
    ],
    ids=lambda spellings: spellings[0],
)  # fmt: skip
def test_spellings(steps, spellings):
    [shown] = {steps(f"a.cu {flags}") for flags in spellings}
    assert shown != steps("a.cu")


def test_flags_from_files_and_variables(steps, tmp_path):
    (tmp_path / "flags").write_text('-I"x y"\n-g')
    expected = steps("-DA '-Ix y' -g a.cu -DB")
    assert steps("-optf flags a.cu", NVCC_PREPEND_FLAGS="-DA", NVCC_APPEND_FLAGS="-DB") == expected


def test_every_flag_of_nvcc_is_known(cc):
    if not find_nvcc():
        pytest.skip(REASON)
    manual = subprocess.check_output([find_nvcc(), "--help"], text=True)
    for line in manual.splitlines():
        if line.startswith("--") and line.endswith(")") and not line.startswith("--help"):
            full, *value, brief = line.split()
            for flag in full, brief.strip("()"):
                result = cc(f"{flag} {'1' if value else ''}")
                assert "not one of nvcc's flags" not in result.stderr


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("a.cu -cubin", "clang cannot honour -cubin"),
        ("a.cu --entries=k", "clang cannot honour -e=k"),
        ("a.cu -fPIC", "-Xcompiler -fPIC"),
        ("a.cu --use-fast-math", "did you mean `--use_fast_math`"),
        ("a.cu -m32", "-m takes 64"),
        ("a.cu -arch=ampere", "'ampere' in -arch is no architecture"),
        ("a.cu -arch=sm_35", "sm_35"),
        ("a.cu -gencode sm_80", "arch=compute_90,code=sm_90"),
        ("a.cu -rdc=maybe", "true or false"),
        ("a.cu -o", "-o needs a value"),
        ("a.cu -o a.cu", "overwrite the input"),
        ("a.cu -c -ptx", "different results"),
        ("a.cu b.cu -c -o x.o", "-o names one file"),
        ("a.cu -ptx -arch=all", "one architecture"),
        ("c.cpp -ptx", "-x cu"),
        ("e.f90", "cannot tell what e.f90 is"),
        ("missing.cu", "cannot read missing.cu"),
        ("-O2", "needs a file"),
        ("a.cu --compiler=gcc", "nvcc or clang"),
    ],
)
def test_refusals(cc, line, phrase):
    assert_refused(cc(line), FAILURE, phrase)


def test_what_changes_no_result_gets_a_warning(steps):
    assert "warning: clang ignores -Xptxas=-v" in steps("a.cu -Xptxas -v")
    assert "ignores -Werror=missing-launch" in steps("a.cu -Werror missing-launch-bounds")
    assert "sm_90 in place of sm_120" in steps("a.cu -arch=sm_120")
    assert "warning:" not in steps("a.cu -w -arch=sm_120 -dlto")


def test_a_compiler_that_is_missing(cc):
    assert_refused(cc("--compiler=nvcc a.cu", HEDDLE_TOOLKIT="none"), FAILURE, "found no nvcc")
    result = cc("a.cu", HEDDLE_COMPILER=None, HEDDLE_TOOLKIT="none", HEDDLE_CLANG="missing")
    assert_refused(result, FAILURE, "install the package clang-19")


def test_dependencies(cc, tmp_path):
    (tmp_path / "c.cpp").write_text('#include <stddef.h>\n#include "a b.h"')
    (tmp_path / "a b.h").touch()
    assert cc("-MM c.cpp").stdout == "c.o : c.cpp \\\n    a\\ b.h\n"
    assert "stddef.h" in cc("-M c.cpp").stdout
    assert cc("-c c.cpp -MMD -MT goal -MF rule").returncode == 0
    assert (tmp_path / "rule").read_text().startswith("goal : c.cpp")
    assert (tmp_path / "c.o").exists()


@pytest.mark.parametrize(
    ("flags", "file", "targets"),
    [("-c -MF rule", "rule", ["c.o", "f.o"]), ("-lib -o $x.a", "$x.d", ["$$x.a", "$$x.a"])],
)
def test_sources_that_share_a_file_of_rules(cc, tmp_path, flags, file, targets):
    (tmp_path / "f.cpp").write_text('#include "$#.h"')
    (tmp_path / "$#.h").touch()
    assert cc(f"c.cpp f.cpp -MMD {flags}").returncode == 0
    expected = "{} : c.cpp\n{} : f.cpp \\\n    $$\\#.h\n".format(*targets)
    assert (tmp_path / file).read_text() == expected


def test_a_rule_is_neither_lost_nor_written_over_a_source(cc, heddle, tmp_path):
    for flags in "-MM", "-c -MMD":
        assert_refused(cc(f"c.cpp {flags} -MF c.cpp"), FAILURE, "would overwrite the input c.cpp")
    assert (tmp_path / "c.cpp").read_text() == ""
    with Path("/dev/full").open("w") as full:
        streams = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
        result = heddle("cc", "--compiler=clang", "-MM", "c.cpp", cwd=tmp_path, **streams)
    assert (result.returncode, "No space left" in result.stderr) == (FAILURE, True)


def test_a_toolkits_header_that_nobody_asked_for(cc, tmp_path):
    system = tmp_path / "system"
    (system / "crt").mkdir(parents=True)
    (system / "crt/host_defines.h").touch()
    (system / "other.h").touch()
    (system / "sdk.h").write_text("// A mock that says NVIDIA Corporation.")

    def messages(text, flags):
        (tmp_path / "c.cpp").write_text(text)
        return cc(f"-c c.cpp {flags}", CPLUS_INCLUDE_PATH=system, CPATH=None).stderr

    warning = (
        f"warning: c.cpp: Heddle has no <sdk.h>, so it comes from NVIDIA's toolkit in {system}"
    )
    both = "#include <other.h>\n#include <sdk.h>\n"
    for text, flags in (both, ""), (both, "-MMD"), (both + "#error", ""):
        assert messages(text, flags).count(warning) == 1
    assert (tmp_path / "c.d").read_text().startswith("c.o : c.cpp\n")
    for text, flags in (both, f"-I{system}"), (both, "-w"), ("#include <other.h>", ""):
        assert messages(text, flags) == ""


def test_what_nvcc_is_given(cc, tmp_path):
    nvcc = script(tmp_path / "toolkit/nvcc", MOCK_NVCC)

    def given(line):
        return cc(line, PATH=nvcc.parent, HEDDLE_COMPILER=None, HEDDLE_TOOLKIT=None).stdout.strip()

    assert given("-c a.cu -arch native -DA=1,B -Xnew") == "-c a.cu -arch=sm_90 -DA=1,B -Xnew"
    assert given("-c a.cu -arch=compute_80 -code=sm_86").endswith("compute_80,code=compute_80")
    assert given("-cubin a.cu") == "-cubin a.cu -lineinfo"
    linked = given("d.o -lcudart_static --cudart static")
    assert " -cudart=shared " in linked
    assert linked.endswith(" d.o -lcudart")
