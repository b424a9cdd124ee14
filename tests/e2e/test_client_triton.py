"""Triton's PyPI wheel, with the `heddle` package's arrays in the place of PyTorch's."""

import pytest
from check_support import FINDINGS, assert_silent, check, line_of, lines_of
from client_support import PROGRAMS, python_with
from profile_support import counts_by_line, named, profile
from run_support import summary_rows
from workspace import ROOT

pytestmark = pytest.mark.heavy

EXAMPLE, CASES = ROOT / "examples/triton_kernels.py", PROGRAMS / "with_triton.py"
RIGHT = (
    "add: all 100000 results are right\n"
    "softmax: all 70000 results are right\n"
    "matmul: all 35200 results are right\n"
)
EVERYWHERE = ["layer_norm", "attention", "atomics", "lock", "scans", "products", "mathematics"]
EVERYWHERE += ["in_place", "tuning", "host_descriptors", "device_descriptors"]
ON_HOPPER = ["fp8", "clusters", "specialised_warps"]


@pytest.fixture(scope="module")
def python():
    return python_with("triton")


@pytest.fixture(scope="module")
def heddle(module_heddle):
    """The tests share Triton's cache, so later ones also show that a cached kernel has lines."""
    module_heddle.env.pop("TRITON_CACHE_DIR", None)
    return module_heddle


def ptx_of(heddle, kernel):
    return "".join(file.read_text() for file in heddle.cache.rglob(f"{kernel}.ptx"))


@pytest.mark.parametrize(
    ("device", "instruction"), [("h100", "wgmma.mma_async"), ("a100", "mma.sync"), ("t4", "sm_75")]
)
def test_the_example(heddle, python, device, instruction):
    result = heddle("run", "--summary", "--device", device, python, EXAMPLE)
    assert (result.returncode, result.stdout) == (0, RIGHT), result.stderr
    calls = {name: count for name, (count, _) in summary_rows(result.stderr).items()}
    # Autotuning runs each of two configurations twice.
    assert (calls["add"], calls["softmax"], calls["matmul"]) == (1, 1, 5)
    assert instruction in ptx_of(heddle, "matmul")
    assert_silent(check(heddle, "--device", device, python, EXAMPLE))


@pytest.mark.parametrize(
    ("device", "tier", "cases"),
    [
        ("h100", "interpreter", EVERYWHERE + ON_HOPPER),
        ("h100", "jit", EVERYWHERE + ON_HOPPER),
        ("a100", "auto", EVERYWHERE),
    ],
    ids=["interpreter", "jit", "a100"],
)
def test_kernels_are_right_and_raise_no_alarm(heddle, python, device, tier, cases):
    checked = check(heddle, "--device", device, "--tier", tier, python, CASES, *cases)
    assert_silent(checked)
    assert checked.stdout == "".join(f"{case} is right\n" for case in cases)
    assert checked.report["launches"] >= len(cases)


def test_the_driver_needs_no_import_of_its_own(heddle, python):
    program = "import heddle; print(heddle.triton.allocate(64, 16, None).size)"
    assert heddle.output("run", python, "-c", program) == "64\n"


def test_printing_and_assertions(heddle, python):
    assert "idx (1) value: 2.500000\n" in heddle.output("run", python, CASES, "printing")
    checked = check(heddle, python, CASES, "failing_assertion")
    assert lines_of(checked.only("fault")) == [line_of(CASES, "# the assertion")]
    assert "too large" in checked.stderr
    assert "CudaError: cuCtxSynchronize failed with CUDA_ERROR_ASSERT" in checked.stderr


def test_an_overrun_has_the_lines_of_the_kernel_and_of_the_host(heddle, python):
    checked = check(heddle, python, CASES, "buggy_overrun")
    finding = checked.only("out-of-bounds")
    assert checked.status == FINDINGS
    assert {place["file"] for place in finding["locations"]} == {str(CASES)}
    stack = [frame["line"] for frame in finding["locations"][0]["stack"]]
    assert stack == [line_of(CASES, "# the read"), line_of(CASES, "# the call")]
    assert set(lines_of(finding, "related")) == {line_of(CASES, "shift[(4,)]")}


@pytest.mark.parametrize(
    ("case", "kind", "text"),
    [
        ("buggy_operand", "out-of-bounds", "right = tl.load"),
        ("buggy_race", "race-global", "# the update"),
        ("buggy_count", "race-global", "# the count"),
        ("buggy_maximum", "race-global", "# the maximum"),
        ("buggy_ticket", "race-global", "# the ticket"),
        ("buggy_unwritten", "uninitialized", "# the part"),
    ],
)
def test_a_bug_is_found_at_its_line(heddle, python, case, kind, text):
    check(heddle, python, CASES, case).assert_found(kind, line_of(CASES, text))


def test_counters_by_line(heddle, python):
    kernel = named(profile(heddle, ["h100"], python, CASES, "shifted")["h100"]["kernels"], "shift")
    assert counts_by_line(kernel, "global_load_requests") == {line_of(CASES, "# the read"): 128}
    assert counts_by_line(kernel, "shared_store_wavefronts").keys() == {line_of(CASES, "# the sum")}


def test_the_example_is_profiled(heddle, python):
    kernels = profile(heddle, ["h100"], python, EXAMPLE)["h100"]["kernels"]
    assert {kernel["kernel"] for kernel in kernels} == {"add", "softmax", "matmul"}
    assert named(kernels, "add")["counters"]["global_store_sectors"] == 100_000 * 4 // 32
