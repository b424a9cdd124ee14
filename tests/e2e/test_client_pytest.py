"""`pytest --heddle=...`, on the tests in clients/suite."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest
from check_support import FINDINGS, build, line_of
from client_support import PROGRAMS, python_with
from harness import TIMEOUT_SECONDS
from run_support import FAILURE, assert_refused

SOURCE = PROGRAMS / "suite/kernels.cu"
READ, LATE_WRITE = (f"kernels.cu:{line_of(SOURCE, text)}:" for text in ("the read", "late write"))
USAGE_ERROR = 4
BUGS = {
    "test_overrun": READ,
    "test_the_same_overrun": READ,
    "test_overrun_and_wrong_answer": READ,
    "test_overrun_then_skip": READ,
    "test_fixture": READ,
    "test_fault": READ,
    "test_unawaited": LATE_WRITE,
    "test_child": READ,
    "test_lasting_child[32]": READ,
    "test_unittest": READ,
    "test_unittest_that_fails_too": READ,
}


@dataclass
class Session:
    status: int
    stdout: str
    stderr: str
    failures: dict  # The report of each test that has a failure or an error.
    passed: set


@pytest.fixture
def session(heddle, nvcc, tmp_path):
    """Runs pytest in a folder of its own, with the built package on its path, and no Heddle."""
    shutil.copy(PROGRAMS / "suite/cases.py", tmp_path / "test_cases.py")
    library = build(nvcc, SOURCE, "-shared", "-Xcompiler=-fPIC", "-cudart", "shared")
    package = heddle.path.parents[1] / "lib/heddle/python"

    def run(*arguments, command=(sys.executable, "-m", "pytest"), **variables):
        xml = tmp_path / "results.xml"
        xml.write_text("<none/>")
        env = heddle.env | {"KERNELS": library, "PYTHONPATH": package} | variables
        result = subprocess.run(
            [*command, f"--junitxml={xml}", *arguments],
            env={name: str(value) for name, value in env.items() if value is not None},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        cases = list(ElementTree.parse(xml).iter("testcase"))
        parts = [(case.get("name"), part) for case in cases for part in case]
        failures = {name: part.text for name, part in parts if part.tag in {"failure", "error"}}
        passed = {case.get("name") for case in cases} - {name for name, _ in parts}
        return Session(result.returncode, result.stdout, result.stderr, failures, passed)

    return run


@pytest.mark.parametrize("workers", [0, 2])
def test_check_fails_just_the_tests_with_bugs(session, workers):
    if workers:
        ran = session("--heddle=check", "-n2", command=(python_with("xdist"), "-m", "pytest"))
    else:
        ran = session("--heddle=check")
    assert (ran.status, ran.failures.keys()) == (1, BUGS.keys()), ran.stdout + ran.stderr
    for name, place in BUGS.items():
        assert (ran.failures[name].count("error["), place in ran.failures[name]) == (1, True), name
    assert "element 32 of 32" in ran.failures["test_overrun"]
    assert "element 16 of 16" in ran.failures["test_the_same_overrun"]
    for name in "test_overrun_and_wrong_answer", "test_unittest_that_fails_too":
        assert "the answer" in ran.failures[name]
    assert (len(ran.passed), "1 xfailed" in ran.stdout) == (7, True)
    # The end of the run has only what no test has shown.
    assert re.findall(r"^(?:error|warning)\[.*?\]", ran.stderr, re.M) == [
        "warning[race-global/same-value]"
    ]


def test_run_fails_the_test_whose_kernel_faults_and_goes_on(session):
    ran = session("--heddle=run", "--heddle-flags=--summary", "-k", "fault")
    assert (ran.status, ran.passed) == (1, {"test_clean_after_a_fault"}), ran.stdout + ran.stderr
    assert "CUDA_ERROR_ILLEGAL_ADDRESS" in ran.failures["test_fault"]
    assert re.search(r" 2 .* shift\(", ran.stderr)


def test_profile_has_a_range_for_each_test(session, tmp_path):
    ran = session("--heddle=profile", "--heddle-flags=--json 'a b' --device a100", "-k", "clean_f")
    assert (ran.status, ran.passed) == (0, {"test_clean_first"}), ran.stdout + ran.stderr
    report = json.loads((tmp_path / "a b").read_text())
    assert report["device"]["name"] == "a100"
    assert [kernel["kernel"] for kernel in report["kernels"]] == ["shift"]
    [span] = report["ranges"]
    assert (span["name"], span["duration_us"] > 0) == ("test_cases.py::test_clean_first", True)


def test_the_flags_of_an_enclosing_check_decide(session, heddle, tmp_path):
    (tmp_path / "known").write_text("version 1\nout-of-bounds kernel shift\n")
    flags = "--suppressions", "known", "--fail-on-warnings", "--json", "all.json"
    command = heddle.path, "check", *flags, sys.executable, "-m", "pytest"
    ran = session("--heddle=check", "-k", "same or warning", command=command, PYTHONPATH=None)
    assert (ran.status, ran.passed) == (1, {"test_the_same_overrun"}), ran.stdout + ran.stderr
    assert "same-value" in ran.failures["test_warning"]
    report = json.loads((tmp_path / "all.json").read_text())
    assert (report["warnings"], len(report["suppressed"])) == (1, 1)


def test_a_bug_at_import_fails_the_run_and_no_test(session):
    ran = session("-k", "clean_first", PYTEST_ADDOPTS="--heddle=check", BUG_AT_IMPORT=1)
    assert (ran.status, ran.passed) == (FINDINGS, {"test_clean_first"}), ran.stdout + ran.stderr
    assert READ in ran.stderr


def test_expected_failures_do_not_fail_the_run(session):
    ran = session("--heddle=check", "-k", "known")
    assert (ran.status, "1 xfailed" in ran.stdout) == (0, True), ran.stdout + ran.stderr
    assert "1 finding went to the tests' own reports" in ran.stderr


def test_work_that_outlasts_its_test_gets_one_warning(session):
    ran = session("--heddle=run", "--heddle-wait=0.1", "-Werror", "-k", "endless", HOLD=1)
    assert (ran.status, ran.passed) == (0, {"test_endless"}), ran.stdout + ran.stderr
    assert ran.stdout.count("GPU work is still running") == 1


def test_without_the_flag_it_does_nothing(session, heddle):
    ran = session("-k", "same", command=(heddle.path, "check", sys.executable, "-m", "pytest"))
    assert (ran.status, ran.passed) == (FINDINGS, {"test_the_same_overrun"})


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--heddle-flags=--summary"], "needs --heddle="),
        (["--heddle=run", "--heddle-flags='"], "No closing quotation"),
        (["--heddle=run", "--heddle-wait=-1"], "0 or more"),
        (["--heddle=check", "--heddle-flags=--gpu"], "heddle check --gpu pytest"),
    ],
)
def test_bad_flags(session, arguments, phrase):
    ran = session(*arguments)
    assert (ran.status, phrase in ran.stderr) == (USAGE_ERROR, True), ran.stderr


def test_a_program_that_calls_pytest_is_not_restarted(session):
    code = "import pytest; raise SystemExit(pytest.main(['--heddle=check']))"
    ran = session(command=(sys.executable, "-c", code))
    assert (ran.status, "with `heddle check`" in ran.stderr) == (USAGE_ERROR, True), ran.stderr


def test_a_package_apart_from_the_command_looks_on_the_path(session, heddle, tmp_path):
    copy = shutil.copytree(heddle.path.parents[1] / "lib/heddle/python", tmp_path / "site")
    ran = session("--heddle=run", "-k", "clean_first", PYTHONPATH=copy, PATH=os.devnull)
    assert (ran.status, "on PATH" in ran.stderr) == (USAGE_ERROR, True), ran.stderr
    ran = session("--heddle=run", "-k", "clean_first", PYTHONPATH=copy, PATH=heddle.path.parent)
    assert (ran.status, ran.passed) == (0, {"test_clean_first"}), ran.stdout + ran.stderr


def test_claim_outside_a_check(heddle, tmp_path):
    assert_refused(heddle("claim", tmp_path), FAILURE, "not a folder of a running")
