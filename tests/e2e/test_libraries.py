"""What all of Heddle's replacements for NVIDIA's libraries share, seen through cuBLAS."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from check_support import assert_silent, build, check, lines_of, marked_line
from profile_support import named, profile
from workspace import ROOT

CALLS, PRODUCTS = (Path(__file__).parent / "libraries" / f for f in ("calls.cu", "products.cu"))
LIBRARIES = sorted(path.parent for path in (ROOT / "src/libraries").glob("*/symbols.txt"))
MISTAKES = {
    "smallResult": ("out-of-bounds", "operand-overrun", "writes `C`.* 4 bytes too small"),
    "smallInput": ("out-of-bounds", "operand-overrun", "reads `B`.* 12288 bytes too small"),
    "smallInGraph": ("out-of-bounds", "operand-overrun", "writes `C`"),
    "strideIntoNeighbour": ("out-of-bounds", "operand-overrun", "reads `A`"),
    "nullInput": ("out-of-bounds", "operand-overrun", "`B` at 0x0"),
    "freedInput": ("use-after-free", "operand-after-free", "reads `B`"),
    "hostInput": ("host-pointer", "operand-on-host", "reads `B`"),
    "pointersOnHost": ("host-pointer", "operand-on-host", "reads `Barray`"),
    "scalarsOnHost": ("host-pointer", "operand-on-host", "reads `(alpha|beta)`"),
    "misalignedInput": ("misaligned", "operand-misaligned", "not a multiple of 4"),
    "unwrittenInput": ("uninitialized", "operand-unwritten", "`A`, of which 256 bytes"),
    "addsToUnwritten": ("uninitialized", "operand-unwritten", "`C`, of which 16384 bytes"),
    "picksUnwritten": ("uninitialized", "operand-unwritten", "SpMV reads .* of which 4 bytes"),
    "wildIndex": ("out-of-bounds", "operand-contents", "A.columnIndices"),
    "copiedGarbage": ("uninitialized", "uninitialized-read", "is given to cublasSgemm"),
    "resultTooSoon": ("race-stream", "between-streams", "a copy .* reads .* cublasSgemm"),
    "inputTooSoon": ("race-stream", "between-streams", "cublasSgemm .* reads .* `fill`"),
    "sharedRows": ("race-stream", "between-streams", "cublasSgemm .* writes .* a memset"),
    "hostReadsTooSoon": ("race-stream", "host-and-device", "the host reads .* cublasSgemm"),
}
MARKS = {
    "pointersOnHost": "batch",
    "strideIntoNeighbour": "stride",
    "sharedRows": "rows",
    "picksUnwritten": "sparse",
    "wildIndex": "sparse",
}


@pytest.fixture(autouse=True)
def installed(heddle_path):
    folder = heddle_path.parents[1] / "lib/heddle"
    if not (folder / "libcublas.so").exists():
        pytest.skip("this build has no libraries, as its toolkit lacks their headers")
    return folder


@pytest.fixture
def calls(nvcc):
    return build(nvcc, CALLS, "-lcublas", "-lcusparse")


@pytest.fixture
def products(nvcc):
    return build(nvcc, PRODUCTS, "-lcublas")


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_found_at_the_callers_line(heddle, calls, case):
    kind, rule, message = MISTAKES[case]
    checked = check(heddle, calls, case)
    finding = checked.only(kind)
    assert (finding["rule"], finding["severity"]) == (rule, "error")
    assert re.search(message, finding["message"]), finding["message"]
    assert marked_line(CALLS, MARKS.get(case, "multiply")) in lines_of(finding, None)


@pytest.mark.parametrize("case", MISTAKES)
def test_its_correction_is_silent(heddle, calls, case):
    assert_silent(check(heddle, calls, case, "fixed"))


def test_the_kernel_filter_takes_a_calls_name(heddle, calls):
    chosen = check(heddle, "--kernel", "cublas*", calls, "unwrittenInput")
    chosen.only("uninitialized")
    assert (chosen.report["launches"], chosen.report["skipped_launches"]) == (1, 1)
    assert_silent(check(heddle, "--kernel", "fill", calls, "unwrittenInput"))


@pytest.mark.parametrize("command", [["run"], ["check", "--only", "race"]], ids=" ".join)
@pytest.mark.parametrize("case", ["hostInput", "nullInput", "misalignedInput"])
def test_unchecked_a_wild_operand_is_a_fault(heddle, calls, command, case):
    result = heddle(*command, calls, case)
    assert result.returncode == 1
    assert "cublasSgemm: `B` " in result.stderr


@pytest.mark.parametrize(
    ("case", "output"),
    [
        ("behindHostFunction", "0\n8\n"),
        ("inGraph", "0\n1 cudaErrorNotSupported\n24\n824\n"),
        ("waitsInCapture", "CUBLAS_STATUS_EXECUTION_FAILED 0\n"),
        ("flushingHost", "65536\n"),
        ("symbols", "0 0\n1 0\n"),
        ("unawaited", ""),
        ("forks", "61440\n"),
        ("inManyStreams", "0\n2560\n10240\n23040\n"),
        ("atTheEndOfMemory", "7\n"),
    ],
)
def test_a_call_is_the_devices_work(heddle, products, case, output):
    assert heddle.output("run", "--threads", 2, products, case) == output


@pytest.mark.parametrize(
    "command", [["run"], ["profile"], ["check"], ["check", "--only", "race"]], ids=" ".join
)
def test_a_stride_may_lead_to_another_allocation(heddle, products, command):
    assert heddle.output(*command, products, "scatteredBatch").startswith("cudaSuccess 64 144\n")


def test_a_constructor_may_wait_for_a_call_while_it_is_being_loaded(heddle, nvcc):
    source = """
        #include <cstdio>
        #include <cublas_v2.h>
        [[gnu::constructor]] static void start() {
          cublasHandle_t handle;
          float *x, two = 2;
          cublasCreate(&handle);
          cudaMallocManaged(&x, 2 * sizeof(float));
          x[0] = 3, x[1] = 1;
          cublasSaxpy(handle, 1, &two, x, 1, x + 1, 1);
          cudaDeviceSynchronize();
          std::printf("%g\\n", x[1]);
        }"""
    plugin = nvcc(source, "-shared", "-Xcompiler=-fPIC", "-cudart=shared", "-lcublas")
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
    assert heddle.output("run", sys.executable, "-c", script, plugin) == "7\n"


def test_the_summary_lists_calls(heddle, products):
    assert re.search(r" 1 .* cublasSgemm\n", heddle("run", "--summary", products, "timed").stderr)


def test_a_call_is_timed_by_a_roofline(heddle, products):
    reports = profile(heddle, ["h100", "k40"], products, "timed")
    for device, peak in (("h100", 132 * 128 * 2 * 1.98e3), ("k40", 4.29e6)):
        call = named(reports[device]["launches"], "cublasSgemm")
        assert (call["library_call"], call["bottleneck"]) == (True, "FP32 pipe")
        assert call["counters"]["fp32_flops"] == 2 * 1024**3
        assert call["counters"]["dram_bytes"] == 4 * 4 * 1024**2
        busy = call["predicted_us"] - call["launch_cost_us"]
        assert busy == pytest.approx(2 * 1024**3 / peak, rel=0.01)
        assert named(reports[device]["launches"], "cublasDgemm")["bottleneck"] == "launch"


def test_a_gpu_without_double_precision_cannot_run_dgemm(heddle, products):
    launches = profile(heddle, ["h100", "8800gtx"], products, "timed")["8800gtx"]["launches"]
    assert "double precision" in named(launches, "cublasDgemm")["cannot_run"]


def test_a_program_that_uses_no_library_loads_none(heddle, nvcc):
    source = "#include <fstream>\n#include <iostream>\nint main() { cudaFree(nullptr); "
    source += 'std::cout << std::ifstream("/proc/self/maps").rdbuf(); }'
    mapped = set(re.findall(r"/lib/heddle/(\S+)", heddle.output("run", nvcc(source))))
    assert mapped == {"libcuda.so.1", "libcudart.so.13", "libheddle_loader.so"}


def exports(file):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", file], text=True)
    return set(re.findall(r" [TW] (\S+)$", listing, re.MULTILINE))


@pytest.mark.parametrize("folder", LIBRARIES, ids=lambda path: path.name)
def test_it_exports_what_nvidias_does_and_no_more(installed, nvcc, folder):
    soname = re.match(r"# What (\S+) exports", (folder / "symbols.txt").read_text())[1]
    original = nvcc.path.parents[1] / "lib64" / soname
    if not original.exists():
        pytest.skip(f"this toolkit has no {soname}")
    assert exports(installed / soname) == exports(original)


def test_a_call_that_is_not_implemented_says_so(heddle):
    script = "import ctypes; print(ctypes.CDLL('libcublasLt.so.13').cublasLtSSSMatmul())"
    result = heddle("run", sys.executable, "-c", script)
    assert result.stdout == "15\n"
    assert "cublasLtSSSMatmul is not implemented" in result.stderr


@pytest.mark.parametrize("verb", ["check", "profile"])
@pytest.mark.parametrize(
    "name", ["cublas", "cublas_mixed", "cublaslt", "cufft", "curand", "cusparse", "cusolver"]
)
def test_every_routine_declares_what_it_uses(heddle, heddle_path, name, verb):
    """Under a tool, following a program's pointer crashes, and declaring too much is a finding."""
    tests = [heddle_path.parents[1] / f"tests/{name}_tests", "--gtest_filter=-*Faults*"]
    if verb == "profile":
        assert "[  PASSED  ]" in heddle.output("profile", *tests)
        return
    checked = check(heddle, *tests)
    assert [error for error in checked.errors if error["kind"] != "leak"] == [], checked.stderr
    assert "[  PASSED  ]" in checked.stdout
    assert "[  FAILED  ]" not in checked.stdout


def test_the_table_of_calls_is_current(heddle_path):
    command = [sys.executable, ROOT / "scripts/library_table.py", heddle_path.parents[1]]
    table = subprocess.check_output(command, text=True)
    remedy = "run `scripts/library_table.py > docs/library-calls.md`"
    assert table == (ROOT / "docs/library-calls.md").read_text(), remedy


def test_cuda_12s_libraries_pass_their_calls_on(heddle):
    script = """if True:
        from ctypes import *
        for name in "cublas.so.12", "cublasLt.so.12", "cufft.so.11", "cusolver.so.11":
            library, major = CDLL(f"/nowhere/lib{name}"), c_int()
            print(library[name.split(".")[0] + "GetProperty"](0, byref(major)), major.value)
        print(library.cusolverDnGetrf())
    """
    result = heddle("run", sys.executable, "-c", script)
    assert result.stdout == "0 13\n0 13\n0 12\n0 12\n9\n"
    assert "cusolverDnGetrf is not implemented" in result.stderr
