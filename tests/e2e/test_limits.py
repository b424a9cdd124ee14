"""The limits in docs/limits.md. An input past one is refused by name, under caps on memory and CPU
time, and one just inside it runs."""

import os
import resource
import struct
import sys

import pytest
from harness import ROOT

HEADER = ".version 9.0\n.target sm_90\n.address_size 64\n"
SUCCESS = "CUDA_SUCCESS\n"


def kernel(body="", before="", parameters=""):
    return f"{HEADER}{before}\n.entry k({parameters}) {{\n.reg .pred p; .reg .b32 r;\n{body}\n}}\n"


def loops(depth):
    heads = "".join(f"L{level}: add.u32 r, r, 1;\n" for level in range(depth))
    tests = (f"setp.eq.u32 p, r, 0; @p bra L{level};\n" for level in reversed(range(depth)))
    return kernel(heads + "".join(tests))


def doubling_calls(depth, leaf):
    calls = "".join(f".func f{n + 1} {{ call f{n}; call f{n}; }}\n" for n in range(depth))
    return kernel(f"call f{depth};", f".func f0 {{ {leaf} }}\n{calls}")


def zstd(start, size):
    """A frame of `start`, and then NULs up to `size`."""
    frame = struct.pack("<IBBQ", 0xFD2FB528, 0xC0, 0x38, size)
    frame += (len(start) << 3).to_bytes(3, "little") + start
    for left in range(size - len(start), 0, -(1 << 17)):
        frame += (min(left, 1 << 17) << 3 | 2 | (left <= 1 << 17)).to_bytes(3, "little") + b"\0"
    return frame


def fatbin(kind, start, size, copies=1):
    stored = zstd(start, size)
    entry = struct.pack(
        "<HHIQI8xI8xQ8xQ", kind, 0x101, 64, len(stored), len(stored), 90, 0x8000, size
    )
    entries = (entry + stored) * copies
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def cubin(ptx=b""):
    names = b"\0.nv_debug_ptx_txt\0"
    sections = [(0, 64, len(names)), (1, 64 + len(names), len(ptx))]
    table = b"".join(struct.pack("<I20xQQ24x", *each) for each in sections)
    end = 64 + len(names) + len(ptx)
    header = struct.pack("<16sHH20xQI6xHHH", b"\x7fELF\2\1\1", 2, 190, end, 90, 64, 2, 0)
    return header + names + ptx + table


@pytest.fixture
def launch(heddle, tmp_path):
    def run(image, *size):
        file = tmp_path / "image"
        file.write_bytes(image.encode() if isinstance(image, str) else image)
        script = ROOT / "tests/e2e/load_image.py"
        result = heddle("run", "--threads=1", sys.executable, script, file, *size)
        assert result.returncode == 0, result.stderr
        return result

    return run


# Each is made only when its test runs.
PAST = {
    "decompressed": (lambda: fatbin(1, kernel().encode(), 3 << 30), "limit of 512 MiB"),
    "cubins": (lambda: fatbin(2, cubin(), 64 << 20, 1000), "limit of 512 MiB"),
    "modules": (lambda: cubin(b"\0.version" * 16385), "limit of 16384 linked modules"),
    "variable": (lambda: kernel(before=".global .b8 v[(1 << 46) + 1];"), "limit is 64 TiB"),
    "dimensions": (lambda: kernel(before=f".global .b8 v{'[1]' * 33};"), "limit is 32"),
    "parameters": (lambda: kernel(parameters=".param .b8 a[1 << 32]"), "limit of 1 MiB"),
    "scopes": (lambda: kernel("{" * 1025 + "}" * 1025), "limit is 1024 levels"),
    "expression": (lambda: kernel(f"mov.u32 r, {'(' * 65}1{')' * 65};"), "limit is 64 levels"),
    "loops": (lambda: loops(1025), "limit is 1024 levels"),
    "names": (lambda: kernel(".shared .b8 v<1000000>;"), "limit is 64 KiB"),
    "declared registers": (lambda: kernel(".reg .b32 v<2097153>;"), "limit is 2097152"),
    "used registers": (
        lambda: kernel("{ .param .b8 a[65536]; }" * 10000),
        "limit of 2097152 registers",
    ),
    "statements": (lambda: kernel("{}" * (1 << 20)), "limit of 2097152 statements"),
    "inlined statements": (
        lambda: doubling_calls(40, "{}" * 50000),
        "limit of 2097152 statements",
    ),
    "operations": (
        lambda: kernel("vabsdiff4.s32.s32.s32.sat r, r, r, r;" * 200000),
        "limit of 8388608 operations",
    ),
    "local memory": (lambda: kernel(".local .b8 v[524289];"), "512 KiB of local memory"),
    "argument": (lambda: kernel(".param .b8 a[65537];"), "an argument of 65537 bytes"),
}

INSIDE = {
    "decompressed": lambda: fatbin(1, kernel().encode(), 100 << 20),
    "dimensions": lambda: kernel(before=f".global .b8 v{'[1]' * 32};"),
    "scopes": lambda: kernel("{" * 1024 + "}" * 1024),
    "expression": lambda: kernel(f"mov.u32 r, {'(' * 64}1{')' * 64};"),
    "loops": lambda: loops(1024),
    "declared registers": lambda: kernel(".reg .b32 v<2097152>; mov.u32 v2097151, 1;"),
    "inlined lines": lambda: kernel(".loc 1 2 0, inlined_at 1 2 0\n" * 500000 + "ret;"),
    "a real module's size": lambda: kernel(
        before="".join(
            f".func f{n} {{ .reg .b32 r;{' add.u32 r, r, 1;' * 300} }}\n" for n in range(5000)
        )
    ),
}


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit(launch, name):
    make, words = PAST[name]
    result = launch(make())
    assert result.stdout.startswith("CUDA_ERROR_")
    assert words in result.stderr


@pytest.mark.parametrize("name", INSIDE)
def test_inside_a_limit(launch, name):
    result = launch(INSIDE[name]())
    assert (result.stdout, result.stderr) == (SUCCESS, "")


def test_too_much_ptx(launch):
    result = launch(kernel(), (512 << 20) + 1)
    assert result.stdout.startswith("CUDA_ERROR_")
    assert "the PTX is over the limit of 512 MiB" in result.stderr


def test_too_much_ptx_in_a_file_is_not_read(heddle, tmp_path):
    file = tmp_path / "large.ptx"
    file.write_text(kernel())
    os.truncate(file, 3 << 30)
    result = heddle("run", sys.executable, ROOT / "tests/e2e/load_image.py", file)
    assert result.stdout.startswith("CUDA_ERROR_")
    assert "the PTX is over the limit of 512 MiB" in result.stderr


def test_a_variable_that_no_memory_holds(launch):
    result = launch(kernel("st.global.u32 [v], r;", ".global .b32 v[1 << 44] = {1};"))
    assert result.stdout == "CUDA_ERROR_OUT_OF_MEMORY\n"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


FILES = {
    "model's size": ("--device", "#" * (1 << 20) + "\n", "the limit is 1 MiB"),
    "model's keys": ("--device", "".join(f"k{n}=1\n" for n in range(10**5)), "limit of 4096 keys"),
    "model's long key": ("--device", f"format=1\n{'k' * 10**6}=1", "there is no key"),
    "model's spaces": ("--device", "\u00a0" * 500000, "starts with `format = 1`"),
    "baseline's depth": ("--baseline", '{"a":' + "[" * 10**6, "limit of 64 levels"),
    "baseline's keys": (
        "--baseline",
        "{" + ",".join(f'"{n}":0' for n in range(300000)) + "}",
        "is not a profile",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_users_file(heddle, tmp_path, name):
    flag, text, words = FILES[name]
    file = tmp_path / "file"
    file.write_bytes(text.encode())
    result = heddle("profile", flag, file, "true", preexec_fn=cap)
    assert result.returncode > 0
    assert words in result.stderr


@pytest.mark.parametrize(
    ("tool", "flag", "size", "words"),
    [
        ("check", "--suppressions", (16 << 20) + 1, "over the limit of 16 MiB"),
        ("check", "--suppressions", None, "over the limit of 16 MiB"),
        ("profile", "--baseline", (4 << 30) + 1, "over the limit of 4096 MiB"),
        ("profile", "--baseline", None, "does not fit in memory"),
    ],
)
def test_a_huge_or_endless_file(heddle, tmp_path, tool, flag, size, words):
    file = tmp_path / "file"
    if size is None:
        file.symlink_to("/dev/zero")
    else:
        file.touch()
        os.truncate(file, size)
    result = heddle(tool, flag, file, "true", preexec_fn=cap)
    assert result.returncode > 0
    assert f"'{file}': it" in result.stderr
    assert words in result.stderr
