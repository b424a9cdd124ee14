"""`heddle check` itself: its flags, exit status, processes and reports."""

import json
import shutil
import signal
import subprocess

import pytest
from check_support import FINDINGS, PROGRAMS, build, check, line_of, lines_of
from harness import TIMEOUT_SECONDS
from run_support import FAILURE, assert_refused, on_terminal

SOURCE = PROGRAMS / "command.cu"
INTERIOR, HOST_CALLER, OVERRUN = (
    line_of(SOURCE, f"// {mark}") for mark in ("interior", "host caller", "overrun")
)


@pytest.fixture
def program(nvcc):
    return build(nvcc, SOURCE)


def of_kind(result, kind):
    [finding] = [finding for finding in result.findings if finding["kind"] == kind]
    return finding


def test_a_correct_program_keeps_its_output_and_status(heddle, program):
    result = check(heddle, program, "launch", "ready", "launch")
    assert (result.status, result.stdout) == (0, "ready\n")
    assert result.stderr == "heddle: no errors in 2 launches\n"
    failed = check(heddle, program, "fail")
    assert (failed.status, failed.report["exit_status"], failed.findings) == (3, 3, [])


def test_a_run_without_cuda_says_so(heddle):
    result = check(heddle, "true")
    assert (result.status, result.report["processes"]) == (0, 0)
    assert "nothing was checked" in result.stderr


@pytest.mark.parametrize(("ending", "status", "number"), [("fail", 3, None), ("kill", None, 9)])
def test_findings_outlast_the_program(heddle, program, ending, status, number):
    result = check(heddle, program, "free", "free", ending)
    assert result.status == FINDINGS
    assert (result.report["exit_status"], result.report["signal"]) == (status, number)
    assert of_kind(result, "invalid-free")["count"] == 2


def test_with_no_finding_a_signal_passes_through(heddle, program):
    assert check(heddle, program, "kill").status == -signal.SIGKILL


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_still_reports(heddle, program, tmp_path, number):
    report, temporary = tmp_path / "r.json", tmp_path / "tmp"
    with subprocess.Popen(
        [heddle.path, "check", "--json", report, program, "free", "ready", "spin"],
        env=heddle.env | {"TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as run:
        assert run.stdout.readline() == b"ready\n"
        run.send_signal(number)
        assert b"error[invalid-free" in run.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert run.returncode == -number
    assert json.loads(report.read_text())["signal"] == number
    assert list(temporary.iterdir()) == []


def test_processes_merge(heddle, program):
    script = '"$0" free & "$0" free exec free; "$1" check "$0" free; "$1" run "$0" free; wait'
    result = check(heddle, "sh", "-c", script, program, heddle.path)
    assert (result.report["processes"], of_kind(result, "invalid-free")["count"]) == (5, 5)


@pytest.mark.parametrize("flags", [[], ["-O2", "-Xcompiler=-fno-pie", "-Xcompiler=-no-pie"]])
def test_host_lines_are_the_users(heddle, nvcc, flags):
    result = check(heddle, build(nvcc, SOURCE, *flags), "refused", "free")
    finding = of_kind(result, "invalid-free")
    assert lines_of(finding) == [INTERIOR]
    assert lines_of(finding, "related") == [line_of(SOURCE, "// allocation")]
    assert [frame["line"] for frame in finding["locations"][0]["stack"]] == [INTERIOR, HOST_CALLER]
    assert f"(called from line {HOST_CALLER})" in result.stderr
    assert lines_of(of_kind(result, "api")) == [line_of(SOURCE, '"refused"')]


def test_template_instances_are_one_finding(heddle, program):
    result = check(heddle, "sh", "-c", '"$0" chars; "$0" ints', program)
    finding = of_kind(result, "out-of-bounds")
    assert (lines_of(finding), finding["count"]) == ([OVERRUN], 2)
    assert f"(called from line {line_of(SOURCE, '// device caller')})" in result.stderr


def test_without_line_information_the_flags_are_named(heddle, nvcc):
    result = check(heddle, nvcc(SOURCE, "-arch=compute_90"), "free", "ints")
    host = of_kind(result, "invalid-free")["locations"][0]
    device = of_kind(result, "out-of-bounds")["locations"][0]
    assert "line" not in host | device
    assert (host["function"], device["kernel"]) == ("main", "void fill<int>(int*)")
    assert device["instruction"].startswith("st.global")
    for text in (f"main (command+{host['offset']:#x})", f"PTX line {device['ptx_line']}"):
        assert text in result.stderr
    assert "with -g" in result.stderr
    assert "with -lineinfo" in result.stderr


def test_a_source_file_gets_its_lines_and_is_quoted(heddle, tmp_path):
    (tmp_path / "a b.cu").write_text("int main() {\n\tcudaFree((void*)64); // é\n}\n")
    result = check(heddle, "--sarif", "r.sarif", "a b.cu", cwd=tmp_path)
    assert " --> a b.cu:2\n  |\n2 |     cudaFree((void*)64); // é\n  |     ^^^" in result.stderr

    sarif = json.loads((tmp_path / "r.sarif").read_text())
    [run] = sarif["runs"]
    [finding] = run["results"]
    assert (sarif["version"], finding["level"]) == ("2.1.0", "error")
    assert run["tool"]["driver"]["rules"][finding["ruleIndex"]]["id"] == "invalid-free"
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == tmp_path.as_uri() + "/"
    assert finding["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.cu", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 2},
    }


def test_a_program_that_was_rebuilt_gets_no_wrong_lines(heddle, program, tmp_path):
    copy = shutil.copy(program, tmp_path)
    # With `heddle` stopped, it cannot read the program before the program changes.
    script = 'kill -STOP $PPID; "$0" free; echo >> "$0"; kill -CONT $PPID'
    result = check(heddle, "sh", "-c", script, copy)
    assert lines_of(of_kind(result, "invalid-free")) == [None]
    assert "was changed or removed during the run" in result.stderr


def test_only_chooses_the_checks(heddle, program):
    result = check(heddle, "--only", "barrier, race", program, "free")
    result.assert_clean()
    assert result.report["checks"] == ["race", "barrier"]
    assert check(heddle, "--only", "race", "--only", "memory", program, "free").status == FINDINGS


def test_the_kernel_filter(heddle, program):
    flags = ["--kernel", "fill<c*>", "--kernel", "absent"]
    result = check(heddle, *flags, "sh", "-c", '"$0" ints; "$0" chars', program)
    finding = of_kind(result, "out-of-bounds")
    assert (finding["locations"][0]["kernel"], finding["count"]) == ("void fill<char>(char*)", 1)
    assert (result.report["launches"], result.report["skipped_launches"]) == (1, 1)
    assert result.report["notices"] == ["no kernel that ran matches --kernel 'absent'"]


def test_warnings_fail_only_on_request(heddle, program):
    result = check(heddle, program, "agree")
    assert (result.status, len(result.warnings)) == (0, 1)
    assert check(heddle, "--fail-on-warnings", program, "agree").status == FINDINGS


def test_suppressions(heddle, program, tmp_path):
    (tmp_path / "known").write_text("version 1\nmemory function release # ours\nleak file x.cu\n")
    flags = ["--suppressions", "known", "--sarif", "-"]
    result = check(heddle, *flags, program, "free", cwd=tmp_path)
    result.assert_clean()
    assert [each["suppressed_by"]["line"] for each in result.report["suppressed"]] == [2]
    assert [entry["line"] for entry in result.report["unused_suppressions"]] == [3]
    assert "known:2 (memory function release) suppressed 1 finding\n" in result.stderr
    assert "known:3 (leak file x.cu) matched nothing\n" in result.stderr
    [finding] = json.loads(result.stdout)["runs"][0]["results"]
    assert finding["suppressions"][0]["kind"] == "external"


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (["--gpu", "--shuffle", "1"], "--shuffle is for the virtual GPU"),
        (["--only", "races"], "--only has 'races'; it takes memory,"),
        (["--only", ""], "--only needs a value"),
        (["--kernel", ""], "--kernel needs a value"),
        (["--json", "missing/r.json"], "cannot write the report to 'missing/r.json'"),
        (["--json", "kept", "--sarif", "."], "cannot write the report to '.'"),
        (["--json", "new", "--sarif", "./new"], "would overwrite ./new"),
        (["--json", "kept", "--suppressions", "kept"], "would overwrite kept"),
        (["--json", "kept", "--suppressions", "missing"], "cannot read the suppressions"),
        (["--suppressions", "bad"], "bad:2: 'leaks' is not a kind"),
    ],
)
def test_bad_flags_run_nothing_and_change_nothing(heddle, tmp_path, flags, phrase):
    files = {"kept": "version 1\n", "bad": "version 1\nleaks file a.cu\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert_refused(heddle("check", *flags, "echo", "ran", cwd=tmp_path), FAILURE, phrase)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files


def test_a_report_is_written_even_if_the_command_removes_it(heddle, tmp_path):
    (tmp_path / "r.json").touch()
    heddle.output("check", "--json", "r.json", "sh", "-c", "rm r.json", cwd=tmp_path)
    assert json.loads((tmp_path / "r.json").read_text())["version"] == 1


def test_a_report_that_cannot_be_finished_fails_the_run(heddle):
    result = heddle("check", "--json", "/dev/full", "true")
    assert result.returncode == FAILURE
    assert "No space left" in result.stderr


def test_a_terminal_gets_progress_and_colour(heddle, program):
    progress = b"1 error so far; launch 1, block 0 of 1 in spin"
    shown = on_terminal(heddle, ["check", program, "free", "spin"], progress)
    whole_screen = b"\x1b[r"
    assert shown.rindex(progress) < shown.rindex(whole_screen) < shown.index(b"\x1b[1;31merror")


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_turned_off(heddle, program, variables):
    shown = on_terminal(heddle, ["check", program, "free"], **variables)
    assert b"\nerror[invalid-free" in shown
