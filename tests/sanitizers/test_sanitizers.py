"""A clean run means something: the code is instrumented, and a finding fails its test."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["HEDDLE_TEST_PROGRAM"]).parents[1]
CHOSEN = os.environ["HEDDLE_TEST_SANITIZERS"].split(",")
# For each sanitizer, what instrumented code calls, and what it says of each mistake.
CALLS = {"address": "__asan_report_", "undefined": "__ubsan_handle_", "thread": "__tsan_write"}
REPORTS = {
    "address": {"overrun": "heap-buffer-overflow", "leak": "detected memory leaks"},
    "undefined": {"overflow": "signed integer overflow"},
    "thread": {"race": "data race"},
}


@pytest.mark.parametrize(
    ("mistake", "report"), [each for name in CHOSEN for each in REPORTS[name].items()]
)
def test_a_mistake_fails_its_program(mistake, report):
    run = subprocess.run([BUILD / "tests/mistakes", mistake], capture_output=True, text=True)
    assert report in run.stderr
    assert run.returncode == 66


@pytest.mark.parametrize(
    "file", ["bin/heddle", "lib/heddle/libcuda.so.1", "lib/heddle/libheddle-jit.so"]
)
def test_the_product_is_instrumented(file):
    imports = subprocess.check_output(["nm", "-Du", BUILD / file], text=True)
    assert [name for name in CHOSEN if CALLS[name] not in imports] == []
