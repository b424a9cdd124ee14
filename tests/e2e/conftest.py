"""Fixtures for tests that use Heddle as a user does.

ctest says what to test through HEDDLE_TEST_PROGRAM and HEDDLE_TEST_NVCC. Plain `pytest tests/e2e`
takes build/bin/heddle and the toolkit that the build would find, if there is one.
"""

import os
from pathlib import Path

import pytest
from gpu_support import REAL, Gpu
from harness import Clang, Heddle, Nvcc, find_nvcc
from without_nvcc import REASON, needs_nvcc
from workspace import ROOT, development_cache


def pytest_addoption(parser):
    parser.addoption("--heavy", action="store_true", help="also test the heavy clients")
    parser.addoption("--wheels", action="store_true", help="also build and test the wheel")


def pytest_runtest_setup(item):
    if item.get_closest_marker("heavy") and not item.config.getoption("--heavy"):
        pytest.skip("`make test-clients` runs it")
    if not find_nvcc() and needs_nvcc(item):
        pytest.skip(REASON)


def pytest_terminal_summary(terminalreporter):
    """Leaves the names of the tests that needed nvcc for scripts/skipped-tests."""
    folder = os.environ.get("HEDDLE_TEST_SKIPPED")
    modules = {}
    for report in terminalreporter.stats.get("skipped", []):
        if folder and report.longrepr[2].endswith(REASON):
            file, _, name = report.nodeid.partition("::")
            modules.setdefault(Path(file).stem, []).append(f"{name}\n")
    for module, names in modules.items():
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, f"{module}.txt").write_text("".join(names))


@pytest.fixture(scope="session")
def heddle_path():
    """The built `heddle` program."""
    path = Path(os.environ.get("HEDDLE_TEST_PROGRAM", ROOT / "build/bin/heddle")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist; run `make` first", pytrace=False)
    return path


@pytest.fixture(scope="session")
def clang(heddle_path):
    """Like `nvcc`, but `heddle cc` compiles, with clang and Heddle's own headers."""
    return Clang(heddle_path, development_cache() / "binaries")


@pytest.fixture(scope="session")
def nvcc(request):
    """`nvcc(SOURCE, FLAG...)` is the path of what nvcc makes of a file or of source text. With no
    toolkit it is `clang`, for the modules that without_nvcc.py lists."""
    if not find_nvcc():
        return request.getfixturevalue("clang")
    return Nvcc(find_nvcc(), development_cache() / "binaries")


@pytest.fixture
def heddle(heddle_path, tmp_path_factory):
    """`heddle(ARGUMENT...)` runs the program with a cache folder that no other test shares."""
    return Heddle(heddle_path, tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def module_heddle(heddle_path, tmp_path_factory):
    """The same, for a run whose results several tests of a module look at."""
    return Heddle(heddle_path, tmp_path_factory.mktemp("cache"))


@pytest.fixture(params=["interpreter", "jit", "auto"])
def tier(request):
    """Runs the test once for each value of `--tier`."""
    return request.param


@pytest.fixture(params=["stand-in", REAL])
def gpu(request, heddle, nvcc):
    """Runs the test on our own driver, and again on the machine's GPU if it has one."""
    return Gpu(heddle, nvcc, request.param)


@pytest.fixture(scope="module", params=["stand-in", REAL])
def module_gpu(request, module_heddle, nvcc):
    """The same, for a run whose results several tests of a module look at."""
    return Gpu(module_heddle, nvcc, request.param)


@pytest.fixture
def stand_in(heddle, nvcc):
    """For what only our own driver can be made to do."""
    return Gpu(heddle, nvcc, "stand-in")


@pytest.fixture(params=[REAL])
def real_gpu(request, heddle, nvcc):
    """For what only NVIDIA's driver can do."""
    return Gpu(heddle, nvcc, request.param)
