"""A report is written whole or not at all, wherever the user sends it."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from disk_support import failing_writes, files_in, with_own_mounts
from run_support import FAILURE, assert_refused

# The file's name goes in place of the None.
WRITERS = [
    ("check", "--json", None, "true"),
    ("check", "--sarif", None, "true"),
    ("profile", "--json", None, "true"),
    ("profile", "--html", None, "true"),
    ("profile", "--trace", None, "true"),
    ("occupancy", "--block", "64", "--json", None),
]


@pytest.fixture
def report(tmp_path):
    path = tmp_path / "reports/r.json"
    path.parent.mkdir()
    path.write_text("the last one")
    return path


def is_report(text):
    return json.loads(text)["version"] == 1


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0] + writer[1])
@pytest.mark.parametrize(("failure", "status"), [("full", FAILURE), ("kill", -signal.SIGKILL)])
def test_a_failed_write_leaves_the_last_report(heddle, tmp_path, report, writer, failure, status):
    env = failing_writes(tmp_path, report.parent, failure) | {"TMPDIR": tmp_path}
    result = heddle(*(word or report for word in writer), env=env)
    assert (result.returncode, report.read_text()) == (status, "the last one")
    if failure == "full":
        assert f"cannot write the report to '{report}': No space left" in result.stderr
        assert files_in(report.parent) == [report]


def test_a_killed_run_leaves_the_last_report(heddle, tmp_path, report):
    command = "sh", "-c", "kill -KILL $PPID"
    new = report.with_name("new")
    heddle("check", "--json", report, "--sarif", new, *command, env={"TMPDIR": tmp_path})
    assert (files_in(report.parent), report.read_text()) == ([report], "the last one")


def test_permissions_are_kept_and_a_new_file_follows_the_umask(heddle, report):
    report.chmod(0o604)
    new = report.with_name("new")
    heddle.output("check", "--json", report, "--sarif", new, "true", umask=0o027)
    assert is_report(report.read_text())
    assert [file.stat().st_mode & 0o777 for file in (report, new)] == [0o604, 0o640]


@pytest.mark.parametrize("dangles", [False, True])
def test_a_symbolic_link_is_followed(heddle, tmp_path, report, dangles):
    if dangles:
        report.unlink()
    (tmp_path / "first").symlink_to("second")
    (tmp_path / "second").symlink_to("reports/r.json")
    heddle.output("check", "--json", tmp_path / "first", "true")
    assert (tmp_path / "first").is_symlink()
    assert is_report(report.read_text())
    clash = heddle("check", "--json", report, "--sarif", tmp_path / "first", "true")
    assert_refused(clash, FAILURE, "would overwrite")


@pytest.mark.parametrize("tool", ["check", "profile"])
def test_a_file_that_the_command_names_is_not_replaced(heddle, tmp_path, tool):
    (tmp_path / "script").write_text("echo ran")
    result = heddle(tool, "--json", "script", "sh", "./script", cwd=tmp_path)
    assert_refused(result, FAILURE, "would overwrite script")
    assert (tmp_path / "script").read_text() == "echo ran"


def test_a_loop_of_links_is_refused(heddle, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    result = heddle("check", "--json", tmp_path / "loop", "echo", "ran")
    assert_refused(result, FAILURE, "symbolic links")


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_stdout_gets_it_after_the_programs_output(heddle, report, name):
    command = "check", "--json", name, "echo", "first"
    with report.open("w") as file:
        heddle(*command, capture_output=False, stdout=file)
    for text in heddle.output(*command), report.read_text():
        assert text.startswith("first\n")
        assert is_report(text.removeprefix("first\n"))


def test_a_named_pipe(heddle, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        text = pool.submit(pipe.read_text)
        heddle.output("check", "--json", pipe, "true")
    assert is_report(text.result())
    assert pipe.is_fifo()


def test_a_file_that_is_mounted_by_itself(heddle, tmp_path, report):
    report.write_text("long" * 10_000)
    script = 'touch inside; mount --bind "$1" inside; "$0" check --json inside true'
    assert with_own_mounts(heddle, script, report, cwd=tmp_path).returncode == 0
    assert is_report(report.read_text())


def test_a_full_stdout_is_an_error(heddle):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = heddle("occupancy", "--block", 64, capture_output=False, stdout=full)
    assert result.returncode == FAILURE
