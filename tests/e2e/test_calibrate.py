"""`heddle calibrate`, with our own driver as the card. Most tests stand in for nvcc too."""

import configparser
import re
import shlex
import shutil

import pytest
from harness import ROOT
from run_support import FAILURE, assert_refused, library, script

CARD = """\
format = 1
base = h100
product = Test Card
memory_bytes = 1073741824
[attributes]
multiprocessor_count = 1
l2_cache_size = 262144
ecc_enabled = 0
"""

MEASUREMENTS = """\
format = 1
base = h100

[attributes]
clock_rate = 1234000

[dram]
read = 567.8

[links]
# peer was not measured: there is no second GPU
"""
PRINT_MEASUREMENTS = f"printf %s {shlex.quote(MEASUREMENTS)}"


def sections(text):
    parser = configparser.ConfigParser(inline_comment_prefixes="#", interpolation=None)
    parser.read_string("[top]\n" + text)
    return parser


@pytest.fixture
def on_card(heddle, tmp_path):
    """Variables that make our driver pass for the system's."""
    (tmp_path / "card.gpu").write_text(CARD)
    libraries = heddle.path.parents[1] / "lib/heddle"
    return {"LD_LIBRARY_PATH": libraries, "HEDDLE_DEVICE": tmp_path / "card.gpu"}


@pytest.fixture
def calibrate(heddle, on_card, tmp_path):
    """Runs the command with an nvcc that runs `build`, and whose program runs `benchmarks`."""

    def run(*arguments, build=":", benchmarks=PRINT_MEASUREMENTS, **variables):
        program = script(tmp_path / "benchmarks", f"#!/bin/sh\n{benchmarks}\n")
        nvcc = script(
            tmp_path / "bin/nvcc",
            "#!/bin/sh\n"
            '[ "$1" = -o ] || exec echo "Cuda compilation tools, release 13.0, V13.0.88"\n'
            f'{build} && cp {shlex.quote(str(program))} "$2"\n',
        )
        path = {"PATH": f"{nvcc.parent}:{heddle.env['PATH']}", "HEDDLE_TOOLKIT": None}
        return heddle("calibrate", *arguments, env=on_card | path | variables)

    return run


def test_the_model_has_the_card_its_measurements_and_the_rest_of_the_base(calibrate):
    result = calibrate()
    assert result.returncode == 0, result.stderr
    model = sections(result.stdout)
    assert "base" not in model["top"]
    assert model["top"]["product"] == "Test Card"
    assert model["top"]["memory_bytes"] == "1073741824"
    assert "validated" not in model["top"]
    assert model["attributes"]["multiprocessor_count"] == "1"
    assert model["attributes"]["ecc_enabled"] == "0"
    assert model["attributes"]["clock_rate"] == "1234000"
    assert "pci_bus_id" not in model["attributes"]
    assert model["dram"]["read"] == "567.8"
    assert model["occupancy"]["register_unit"] == "256"
    assert "there is no second GPU. Its value is from h100" in result.stdout
    assert "peer was not measured" in result.stderr


def test_the_file_is_a_device(calibrate, heddle, tmp_path):
    output = tmp_path / "mine.gpu"
    output.write_text("old")
    result = calibrate("--output", output)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert "Test Card" in heddle.output("devices", output)
    assert heddle("run", "--device", output, "true").returncode == 0


def test_a_chosen_base(calibrate, tmp_path):
    base = tmp_path / "odd # name.gpu"
    base.write_text("format = 1\nbase = h100\n[occupancy]\nshared_unit = 512\n")
    assert sections(calibrate("--base", base).stdout)["occupancy"]["shared_unit"] == "512"


@pytest.mark.parametrize(("peer", "access"), [("0", "false"), ("0.5000", "true")])
def test_peer_access_follows_the_measurement(calibrate, peer, access):
    result = calibrate(benchmarks=f"printf '\\n[links]\\npeer = {peer}\\n'")
    assert sections(result.stdout)["top"]["peer_access"] == access


def test_the_benchmarks_are_told_which_gpu(calibrate):
    result = calibrate("--gpu-index", 1, benchmarks='echo "gpu $2"; exit 1', HEDDLE_COUNT=2)
    assert "'gpu 1'" in result.stderr


@pytest.mark.parametrize(
    ("benchmarks", "phrase"),
    [
        ("printf '\\n[dram]\\n'; echo 'cudaMalloc: out of memory' >&2; exit 1", "out of memory"),
        ("printf '\\n[dram]\\nread = fast\\n'", "no valid model"),
    ],
)
def test_a_failure_leaves_the_old_file(calibrate, tmp_path, benchmarks, phrase):
    output = tmp_path / "models/mine.gpu"
    output.parent.mkdir()
    output.write_text("old")
    result = calibrate("--output", output, benchmarks=benchmarks)
    assert result.returncode == FAILURE
    assert phrase in result.stderr
    assert [(file, file.read_text()) for file in output.parent.iterdir()] == [(output, "old")]


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--gpu-index", "1"], "there is no GPU 1"),
        (["--gpu-index", "first"], "whole number"),
        (["--base", "h101"], "h101"),
        (["--output", "/no/such/folder/mine.gpu"], "cannot write"),
        (["--output", "."], "not a plain file"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(calibrate, arguments, phrase):
    assert_refused(calibrate(*arguments), FAILURE, phrase)


def test_a_card_that_nvcc_cannot_compile_for(calibrate, tmp_path):
    old = tmp_path / "old.gpu"
    old.write_text(CARD + "compute_capability_major = 7\n")
    result = calibrate(HEDDLE_DEVICE=old)
    assert result.returncode == FAILURE
    assert "compute capability 7.0" in result.stderr


@pytest.mark.parametrize("inside_a_run", [False, True])
def test_without_a_gpu(heddle, tmp_path, inside_a_run):
    source = 'int cuInit() { return 100; } int cuGetErrorName(int e, char** s) { *s = "NONE"; }'
    driver = library(tmp_path / "libcuda.so.1", source)
    enclosing = ["run", heddle.path] if inside_a_run else []
    result = heddle(*enclosing, "calibrate", env={"LD_LIBRARY_PATH": driver.parent})
    assert_refused(result, FAILURE, "real NVIDIA GPU", "cuInit gave NONE", "nvidia-smi")


def test_the_real_benchmarks_measure_every_rate_and_latency(calibrate, heddle, tmp_path):
    header = (ROOT / "src/models/performance.h").read_text()
    members = re.findall(r"(\w+) = [\d.]+[,;]", header)
    keys = {re.sub("([A-Z])", r"_\1", member).lower() for member in members}
    assert {"issue", "l2_bytes", "fault_us"} <= keys

    # Our driver's clocks are the host's. Its rates may be too low for a model, so they are set
    # aside, and a difference of two times may come out negative, which excuses a key.
    nvcc = shutil.which("nvcc", path=heddle.env["PATH"])
    folder = shlex.quote(str(tmp_path))
    result = calibrate(
        # NVIDIA's runtime works only on NVIDIA's driver.
        build=f'{shlex.quote(nvcc)} "$@" -cudart shared && mv "$2" {folder}/real',
        benchmarks=f'{folder}/real "$@" > {folder}/measured && {PRINT_MEASUREMENTS}',
    )
    assert result.returncode == 0, result.stderr

    printed = (tmp_path / "measured").read_text()
    measured = set(re.findall(r"^(\w+) = \d", printed, re.M))
    excused = set(re.findall(r"^# (\w+) was not measured", printed, re.M))
    assert keys - measured - excused == {"banks", "bank_bytes"}
