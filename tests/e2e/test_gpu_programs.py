"""Each program in tests/programs prints its NAME.expected under both tools with `--gpu`."""

import pytest
from gpu_support import REAL, Gpu
from test_programs import DELIBERATE, PROGRAMS, assert_prints_what_it_should, compiled

# The stand-in runs each probe on the CPU, so it gets a few programs of different kinds.
SAMPLE = {
    *("core_calls", "core_printf", "core_symbols", "isa_warp_collectives"),
    *("runtime_graphs", "runtime_launch_rules"),
}
CASES = [
    pytest.param(source, driver, id=f"{source.stem}-{driver}", marks=marks)
    for source in PROGRAMS
    for driver, marks in (("stand-in", ()), ("real", REAL.marks))
    if driver == "real" or source.stem in SAMPLE
]
# The first expects its faults to happen, and the second a pool to use an address again.
CHANGED_BY_CHECKING = {"runtime_errors", "runtime_memory_rules"}


@pytest.fixture
def gpu(heddle, nvcc, driver):
    return Gpu(heddle, nvcc, driver)


def assert_prints_as_without_a_tool(gpu, command, source, result):
    try:
        assert_prints_what_it_should(source, result.stdout)
    except AssertionError as difference:
        if gpu.real:
            try:
                assert_prints_what_it_should(source, gpu(*command).stdout)
            except AssertionError:
                pytest.skip(f"{source.stem} prints something else on this GPU even with no tool")
        difference.add_note(result.stderr)
        raise


@pytest.mark.parametrize(("source", "driver"), CASES)
def test_checking_it_raises_no_false_alarm(gpu, nvcc, source):
    command = gpu.with_static_runtime(compiled(nvcc, source))
    checked = gpu.check(*command)
    kinds = {error["kind"] for error in checked.errors} - {"leak"}
    if source.stem not in CHANGED_BY_CHECKING:
        assert_prints_as_without_a_tool(gpu, command, source, checked)
    if source.stem == "runtime_refusals":  # Its write to a read-only page is not seen coming.
        kinds.discard("fault")
    assert kinds <= DELIBERATE.get(source.stem, set()), checked.stderr
    assert gpu.real or checked.report["launches"] > 0


@pytest.mark.parametrize(("source", "driver"), CASES)
def test_profiling_it_changes_nothing(gpu, nvcc, source):
    command = gpu.with_static_runtime(compiled(nvcc, source))
    result = gpu.tools("profile", *command)
    assert_prints_as_without_a_tool(gpu, command, source, result)
    assert result.returncode == 0, result.stderr
