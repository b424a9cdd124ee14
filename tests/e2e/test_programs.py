"""Each program in tests/programs prints its NAME.expected, in every tier."""

import math
import re
import shlex
import subprocess
import sys

import pytest
from check_support import check
from harness import find_nvcc
from workspace import ROOT

PROGRAMS = sorted((ROOT / "tests/programs").glob("*.cu"))
# The mistakes that some of them make on purpose.
DELIBERATE = {
    "lock_step": {"race-global", "race-shared"},
    "runtime_errors": {"fault", "invalid-free", "misaligned", "out-of-bounds"},
    "runtime_graph_rules": {"invalid-free", "use-after-free"},
    "runtime_host_memory": {"invalid-free"},
    "runtime_memory_rules": {"invalid-free", "out-of-bounds"},
    "runtime_refusals": {"out-of-bounds"},
    "waits": {"race-global"},
}
# These two take about as long as all the rest.
SLOW_TO_PROFILE = {"tensor_sweep", "tma_sweep"}


def matches(expected, actual):
    """A line that starts `~TOLERANCE` compares its numbers at that relative tolerance."""
    if expected == actual:
        return True
    want, got = expected.split(), actual.split()
    if not expected.startswith("~") or len(want) != len(got) or want[0] != got[0]:
        return False
    tolerance = float(want[0][1:])
    try:
        pairs = ((a, b) for a, b in zip(want, got, strict=True) if a != b)
        return all(math.isclose(float(a), float(b), rel_tol=tolerance) for a, b in pairs)
    except ValueError:
        return False


def own_flags(source):
    """What a `// nvcc: FLAG...` line asks for."""
    found = re.search(r"^// nvcc:(.*)$", source.read_text(), re.MULTILINE)
    return shlex.split(found[1]) if found else []


def compiled(nvcc, source):
    for library in (flag[2:] for flag in own_flags(source) if flag in {"-lcuda", "-lnvrtc"}):
        if library == "cuda" and not find_nvcc():
            continue  # `heddle cc` links ours.
        if not any((nvcc.path.parents[1] / "lib64").glob(f"**/lib{library}.so")):
            pytest.skip(f"this toolkit has no lib{library}.so to link with")
    return nvcc(source, "-std=c++17", "-arch=sm_90", "-lineinfo", *own_flags(source))


def assert_prints_what_it_should(source, output):
    actual = output.splitlines()
    expected = source.with_suffix(".expected").read_text().splitlines()
    # Lines within their tolerance become equal, so that a failure shows only what is wrong.
    for i, (want, got) in enumerate(zip(expected, actual, strict=False)):
        if matches(want, got):
            actual[i] = want
    assert actual == expected


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_program(heddle, nvcc, source, tier):
    output = heddle.output("run", "--tier", tier, compiled(nvcc, source))
    assert_prints_what_it_should(source, output)


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_checking_it_raises_no_false_alarm(heddle, nvcc, source):
    checked = check(heddle, compiled(nvcc, source))
    # Many of these short programs leave their memory to the end of the process.
    kinds = {error["kind"] for error in checked.errors} - {"leak"}
    assert kinds == DELIBERATE.get(source.stem, set()), checked.stderr
    if source.stem != "runtime_memory_rules":  # It shows that a pool uses an address again.
        assert_prints_what_it_should(source, checked.stdout)


@pytest.mark.parametrize(
    "source",
    [path for path in PROGRAMS if path.stem not in SLOW_TO_PROFILE],
    ids=lambda path: path.stem,
)
def test_profiling_it_changes_nothing(heddle, nvcc, source):
    assert_prints_what_it_should(source, heddle.output("profile", compiled(nvcc, source)))


@pytest.mark.parametrize(
    ("expected", "actual", "same"),
    [
        ("~1e-3 sum 1000 -2", "~1e-3 sum 1000.5 -2.001", True),
        ("~1e-3 sum 1000", "~1e-3 sum 1002", False),
        ("~1e-3 sum 1000", "~1e-3 sum nan", False),
        ("~1e-3 sum 1000", "~1e-3 mean 1000", False),
        ("~1e-3 sum 1000", "~1e-3 sum 1000 1", False),
        ("sum 1000", "sum 1000.0", False),
    ],
)
def test_tolerance(expected, actual, same):
    assert matches(expected, actual) == same


def test_the_table_of_instructions_is_current():
    script = ROOT / "scripts/instruction_table.py"
    page = subprocess.check_output([sys.executable, script], text=True)
    assert page == (ROOT / "docs/kernels.md").read_text(), f"renew the page with {script.name}"
