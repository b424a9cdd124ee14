"""A user's tests, some with bugs, for the plug-in's tests to run. KERNELS names the library."""

import ctypes
import multiprocessing
import os
import subprocess
import sys
import unittest

import pytest

kernels = ctypes.CDLL(os.environ["KERNELS"])
if os.environ.get("BUG_AT_IMPORT"):
    kernels.shifted(8, 8)


def shifted(threads, count):
    return kernels.shifted(threads, count)


def test_clean_first():
    assert shifted(32, 33) == 0


def test_overrun():
    assert shifted(32, 32) == 0


def test_clean_between():
    assert shifted(32, 33) == 0


def test_the_same_overrun():
    assert shifted(16, 16) == 0


def test_overrun_and_wrong_answer():
    assert shifted(32, 32) == "the answer"


def test_overrun_then_skip():
    shifted(32, 32)
    pytest.skip()


@pytest.mark.xfail(strict=True)
def test_known_overrun():
    shifted(32, 32)


@pytest.fixture
def overrun_at_the_end():
    yield
    shifted(32, 32)


def test_fixture(overrun_at_the_end):
    pass


def test_fault():
    kernels.wild()


def test_clean_after_a_fault():
    assert shifted(32, 33) == 0


def test_unawaited():
    assert kernels.unawaited() == 0


def test_no_gpu():
    pass


def test_warning():
    assert kernels.agreed() == 0


def test_child():
    code = "import ctypes, os; ctypes.CDLL(os.environ['KERNELS']).shifted(32, 32)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture(scope="module")
def helper():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield pool


@pytest.mark.parametrize("count", [33, 32, 34])
def test_lasting_child(helper, count):
    assert helper.apply(shifted, (32, count)) == 0


class Classic(unittest.TestCase):
    def test_unittest(self):
        shifted(32, 32)

    def test_unittest_that_fails_too(self):
        self.assertEqual(shifted(32, 32), "the answer")


@pytest.mark.skipif("HOLD" not in os.environ, reason="it needs a short --heddle-wait")
def test_endless(request):
    assert kernels.hold() == 0
    request.addfinalizer(kernels.release)
