"""`heddle occupancy`, and where it and the driver get a kernel's registers from."""

import json
import re
import subprocess

import pytest
from harness import ROOT

SOURCE = ROOT / "tests/e2e/kernels/registers.cu"
NO_PTXAS = {"HEDDLE_PTXAS": "none"}


def answers(heddle, *arguments, **options):
    """The kernels of the first device."""
    report = json.loads(heddle.output("occupancy", "--json", "-", *arguments, **options))
    assert (report["format"], report["version"]) == ("heddle-occupancy", 1)
    return report["devices"][0]["kernels"]


def listed(heddle, *arguments, **options):
    return {kernel["name"]: kernel for kernel in answers(heddle, *arguments, **options)}


def figures(kernel):
    keys = ["stack_frame_bytes", "spill_store_bytes", "spill_load_bytes", "registers"]
    return tuple(kernel[key] for key in keys)


@pytest.fixture
def program(nvcc):
    return nvcc(SOURCE, "-arch=sm_90")


@pytest.fixture
def ptx(nvcc):
    return nvcc(SOURCE, "-arch=sm_90", "-ptx", output="registers.ptx")


@pytest.fixture
def truth(nvcc, ptx, tmp_path):
    """`truth(KERNEL)` is what ptxas itself says, in the order of `figures`."""

    def assemble(kernel, *flags, target="sm_90"):
        (tmp_path / "in.ptx").write_text(ptx.read_text().replace("sm_90", target))
        command = [nvcc.path.parent / "ptxas", "-v", f"-arch={target}", "-e", kernel, *flags]
        said = subprocess.check_output(
            [*command, "in.ptx"], cwd=tmp_path, stderr=subprocess.STDOUT, text=True
        )
        pattern = r"(\d+) bytes stack.* (\d+) bytes spill.* (\d+) bytes spill.*\n.*Used (\d+)"
        return tuple(map(int, re.search(pattern, said).groups()))

    return assemble


@pytest.mark.parametrize(
    ("flags", "blocks", "occupancy", "limiter", "changes"),
    [
        ("--block 16,16 --registers 32", 8, 100, "warps", []),
        ("--block 32", 32, 50, "blocks", [{"threads": 64, "occupancy": 100}]),
        ("--block 256 --registers 33", 6, 75, "registers", [{"registers": 32, "occupancy": 100}]),
        (
            "--block 256 --shared 48K",
            4,
            50,
            "shared memory",
            [{"shared_bytes": 45568, "occupancy": 62.5}, {"threads": 288, "occupancy": 56.25}],
        ),
        (
            "--block 256 --registers 64 --shared 48K",
            4,
            50,
            "registers",
            [{"registers": 48, "shared_bytes": 45568, "occupancy": 62.5}],
        ),
    ],
)
def test_calculates(heddle, flags, blocks, occupancy, limiter, changes):
    (answer,) = answers(heddle, *flags.split())
    assert (answer["resident_blocks"], answer["occupancy"]) == (blocks, occupancy)
    assert (answer["limiter"], answer["changes"]) == (limiter, changes)


def test_finds_the_best_blocks_and_counts_waves(heddle):
    (answer,) = answers(heddle, "--registers", 40, "--grid", "40x25")
    assert answer["best_threads"] == [64, 96, 128, 192, 256, 384, 512, 768]
    assert (answer["threads"], answer["best_occupancy"]) == (256, 75)
    assert (answer["blocks_per_wave"], answer["last_wave_blocks"]) == (792, 208)
    assert answer["waves"] == 1.26


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--block 2048", "at most 1024 threads"),
        ("--block 1,1,128", "at most (1024, 1024, 64)"),
        ("--block 64 --grid 1,65536", "a grid may be at most"),
        ("--block 1024 --registers 65", "at most 896 threads"),
        ("--registers 256", "at most 255 registers"),
        ("--shared 228K", "at most 232,448 bytes"),
    ],
)
def test_says_why_a_launch_cannot_run(heddle, flags, reason):
    (answer,) = answers(heddle, *flags.split())
    assert answer["occupancy"] == 0
    assert reason in answer["cannot_run"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "needs a file or a kernel's figures"),
        ("--block 0", "--block takes one to three positive numbers"),
        ("--block 1,2,3,4", "--block takes one to three positive numbers"),
        ("--block 65536,65536", "more than any GPU takes"),
        ("--registers many", "--registers takes a positive number"),
        ("--shared 1M", "--shared takes bytes"),
        ("--block 32 --device h100,nothing", "nothing"),
        ("--block 32 --kernel k", "--kernel needs a file"),
        ("empty.ptx --registers 8", "has its own registers"),
        ("empty.ptx -X -G", "is for a .cu file"),
        ("empty.ptx --json empty.ptx", "would overwrite empty.ptx"),
        ("empty.ptx", "has no kernels"),
        ("/bin/sh", "has no kernels"),
        ("missing.ptx", "cannot read missing.ptx"),
    ],
)
def test_refuses_bad_input(heddle, tmp_path, flags, message):
    text = ".version 8.0\n.target sm_90\n.address_size 64\n"
    (tmp_path / "empty.ptx").write_text(text)
    result = heddle("occupancy", *flags.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (125, "")
    assert message in result.stderr
    assert (tmp_path / "empty.ptx").read_text() == text


def test_a_cubin_and_ptxas_agree(heddle, program, ptx, truth):
    assert truth("spilling")[1] > 0
    for file, source in [(program, "cubin"), (ptx, "ptxas")]:
        kernels = listed(heddle, file)
        assert {kernel["register_source"] for kernel in kernels.values()} == {source}
        for name in ["heavy", "spilling"]:
            assert figures(kernels[name]) == truth(name)
        assert max(kernels["spilling"]["best_threads"]) == 512
        tiled = kernels["void tiled<10240>(float*, int)"]
        assert (tiled["static_shared_bytes"], tiled["registers"]) == (40960, 16)


def test_a_cubin_needs_no_ptxas(heddle, program, truth):
    (kernel,) = answers(heddle, program, "--kernel", "spill*", env=NO_PTXAS)
    frame, stores, loads, registers = truth("spilling")
    assert (kernel["stack_frame_bytes"], kernel["registers"]) == (frame, registers)
    assert 0 < kernel["spill_store_bytes"] + kernel["spill_load_bytes"] <= stores + loads


def test_assembles_for_the_gpu_that_was_asked_for(heddle, program, truth):
    heavy = listed(heddle, program, "--device", "a100")["heavy"]
    assert (heavy["register_source"], figures(heavy)) == ("ptxas", truth("heavy", target="sm_80"))
    # No ptxas of today knows Fermi, whose threads have 63 registers.
    heavy = listed(heddle, program, "--device", "m2090")["heavy"]
    assert heavy["register_source"] == "estimate"
    assert figures(heavy) == truth("heavy", "-maxrregcount=63", target="sm_75")


def test_a_cubin_serves_its_generation_unless_it_is_damaged(heddle, nvcc, ptx, tmp_path):
    text = ptx.read_text().replace("sm_90", "sm_80")
    fatbin = nvcc(text, "-arch=sm_80", "-fatbin", "--no-compress", name="older.ptx")

    def source(file, device):
        (kernel,) = answers(heddle, file, "--device", device, "--kernel", "tiled")
        return kernel["register_source"]

    assert source(fatbin, "rtx4090") == "cubin"
    assert source(fatbin, "h100") == source(fatbin, "t4") == "ptxas"
    image = bytearray(fatbin.read_bytes())
    image[image.index(b"\x7fELF") + 0x2C] = 1  # Its sections now lie far past its end.
    (tmp_path / "damaged").write_bytes(image)
    assert source(tmp_path / "damaged", "a100") == "ptxas"


def test_compiles_a_source_and_heeds_its_recorded_flags(heddle, truth):
    flags = ["-X", "-maxrregcount=48", "-X", "-arch=compute_90"]
    kernels = listed(heddle, SOURCE, *flags)
    assert kernels["heavy"]["register_source"] == "ptxas"
    assert figures(kernels["heavy"]) == truth("heavy", "-maxrregcount=48")
    assert kernels["spilling"]["registers"] == 64


def test_separate_compilation_takes_the_linked_cubin(heddle, nvcc):
    program = nvcc(SOURCE, "-arch=sm_90", "-rdc=true")
    heavy = listed(heddle, program)["heavy"]
    assert heavy["register_source"] == "cubin"
    assert int(heddle.output("run", program).split()[0]) == heavy["registers"] > 96


def test_estimates_without_ptxas(heddle, ptx, truth):
    kernels = listed(heddle, ptx, env=NO_PTXAS)
    assert kernels["heavy"]["register_source"] == "estimate"
    assert kernels["heavy"]["registers"] == pytest.approx(truth("heavy")[3], rel=0.25)
    assert kernels["spilling"]["registers"] == 64
    text = heddle.output("occupancy", ptx, "--block", 1024, env=NO_PTXAS)
    assert re.search(r"heavy +~64 .* 50% +registers", text)
    assert "spilling: its launch bounds allow 512 threads a block" in text


def test_runs_ptxas_once_and_survives_a_bad_cache_or_ptxas(heddle, nvcc, ptx, tmp_path):
    wrapper, calls = tmp_path / "ptxas", tmp_path / "calls"
    wrapper.write_text(f'#!/bin/sh\necho >> {calls}\nexec {nvcc.path.parent}/ptxas "$@"\n')
    wrapper.chmod(0o755)
    arguments, env = [ptx, "--kernel", "tiled"], {"HEDDLE_PTXAS": wrapper}
    first = answers(heddle, *arguments, env=env)
    assert answers(heddle, *arguments, env=env) == first
    assert calls.read_text() == "\n"
    (entry,) = (heddle.cache / "registers-v1").iterdir()
    entry.write_text("200 0")
    assert answers(heddle, *arguments, env=env) == first
    assert answers(heddle, *arguments, env=env | {"HEDDLE_CACHE_DIR": calls / "under"}) == first

    wrapper.write_text("#!/bin/sh\necho 'ptxas fatal   : out of cheese'\nexit 1\n")
    result = heddle("occupancy", *arguments, env=env)
    assert result.returncode == 0
    assert re.search("are an estimate: .* said: out of cheese", result.stderr)


def test_the_driver_reports_a_matching_cubin(heddle, program, truth):
    registers = truth("heavy")[3]
    warps = 4 * (16384 // (-(-registers // 8) * 256))
    result = heddle("run", program, env=NO_PTXAS)
    assert result.stdout.split() == [
        *map(str, [registers, 32 * warps, warps // 4, 32 * warps]),
        "cudaSuccess",
        "cudaErrorLaunchOutOfResources",
    ]
    assert f"with {registers} registers each may have {32 * warps}" in result.stderr


def test_the_driver_refuses_nothing_on_an_estimate(heddle, program):
    words = heddle.output("run", "--device", "a100", program).split()
    assert words == ["64", "1024", "8", "1024", "cudaSuccess", "cudaSuccess"]
