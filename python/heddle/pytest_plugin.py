"""`pytest --heddle=run|check|profile`. Without that flag, this plug-in does nothing."""

from __future__ import annotations

import os
import shlex
import sys
import warnings
from collections.abc import Generator
from typing import Any, NoReturn

import pytest

from heddle import _run
from heddle._watch import CHECK_FOLDER, Device, Findings

# Holds the words with which the plug-in started `heddle`, for the pytest inside it and its workers.
_STARTED = "HEDDLE_PYTEST"
_TOOL_FOLDERS = {"run": None, "check": CHECK_FOLDER, "profile": "HEDDLE_PROFILE_DIR"}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("heddle", "Heddle, a CUDA GPU made of software")
    group.addoption(
        "--heddle",
        choices=list(_TOOL_FOLDERS),
        help="run the session under this command of Heddle's; `check` fails the tests with bugs",
    )
    group.addoption(
        "--heddle-flags",
        action="append",
        default=[],
        metavar="FLAGS",
        help="flags for that command, as in --heddle-flags='--device a100'",
    )
    group.addoption(
        "--heddle-wait",
        type=float,
        default=60,
        metavar="SECONDS",
        help="how long to wait for the work that a test leaves running (default: 60)",
    )


def _words(options: Any) -> list[str]:
    try:
        flags = [flag for text in options.heddle_flags for flag in shlex.split(text)]
    except ValueError as error:
        raise pytest.UsageError(f"--heddle-flags: {error}") from None
    return [options.heddle, *flags]


def _is_started(words: list[str]) -> bool:
    """A run that the user started will do, unless it would leave flags unheeded."""
    folder = _TOOL_FOLDERS[words[0]]
    if not _run.is_inside() or (folder and not os.environ.get(folder)):
        return False
    return len(words) == 1 or os.environ.get(_STARTED) == shlex.join(words)


def _restart(command: str, words: list[str], config: pytest.Config) -> NoReturn:
    invocation = config.invocation_params
    if list(invocation.args) != sys.argv[1:] or invocation.plugins:
        raise pytest.UsageError(
            "--heddle cannot restart a program that calls pytest.main(); start that program with "
            f"`heddle {shlex.join(words)}`, and leave out --heddle-flags"
        )
    os.environ[_STARTED] = shlex.join(words)
    sys.stdout.flush()
    sys.stderr.flush()
    os.execv(command, [command, *words, "--", sys.executable, *sys.orig_argv[1:]])


# Before output is captured, and before a conftest.py can load a CUDA library.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, None]:
    options = early_config.known_args_namespace
    if options.heddle:
        _start(early_config, options)
    elif options.heddle_flags:
        raise pytest.UsageError("--heddle-flags needs --heddle=run, check or profile")
    yield


def _start(config: pytest.Config, options: Any) -> None:
    if not options.heddle_wait >= 0:
        raise pytest.UsageError("--heddle-wait takes a number of seconds, 0 or more")
    command, words = _run.find_command(), _words(options)
    if command is None:
        raise pytest.UsageError("--heddle needs the `heddle` command; put its folder on PATH")
    if "--gpu" in words or (_run.is_inside() and not _run.is_virtual()):
        raise pytest.UsageError(
            "--heddle is for the virtual GPU; for one report on a whole session on a real one, "
            f"use `heddle {words[0]} --gpu pytest`"
        )
    if not _is_started(words):
        _restart(command, words, config)
    findings = Findings(command) if options.heddle == "check" else None
    config.pluginmanager.register(_Session(words, findings, options.heddle_wait), "heddle-session")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("heddle") and not config.pluginmanager.has_plugin("heddle-session"):
        raise pytest.UsageError(
            "--heddle came too late to restart pytest; load the plug-in with "
            "`-p heddle.pytest_plugin`, and not from a conftest.py"
        )


def _failure(text: str) -> pytest.ExceptionInfo[BaseException]:
    try:
        pytest.fail(text, pytrace=False)
    except pytest.fail.Exception:
        return pytest.ExceptionInfo.from_current()


def _warn(node: pytest.Item | pytest.Session, text: str) -> None:
    """Not through `warnings.warn`, which `-W error` would turn into a crash of pytest."""
    message = warnings.WarningMessage(pytest.PytestWarning(text), pytest.PytestWarning, "heddle", 0)
    details = {"when": "runtest", "nodeid": node.nodeid, "location": None}
    node.ihook.pytest_warning_recorded.call_historic(kwargs={"warning_message": message, **details})


class _Session:
    """Holds each phase of each test to account for what happened on the GPU since the last."""

    def __init__(self, words: list[str], findings: Findings | None, seconds: float) -> None:
        self._words = words
        self._findings = findings
        self._seconds = seconds
        self._device = Device()

    def pytest_report_header(self) -> str:
        return f"heddle: {shlex.join(self._words)}"

    def _settle(self, node: pytest.Item | pytest.Session, seconds: float) -> str:
        try:
            return self._device.settle(seconds)
        except TimeoutError:
            message = (
                f"GPU work is still running {seconds:g} s after {node.nodeid or 'collection'}, so "
                "its bugs may be laid to a later test; synchronise, or raise --heddle-wait"
            )
            _warn(node, message)
            return ""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # What importing the tests did is no test's doing.
        if fault := self._settle(session, self._seconds):
            _warn(session, f"while the tests were collected, {fault}")
        if self._findings:
            self._findings.pass_over()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, None]:
        if self._words[0] != "profile":
            yield
            return
        self._device.begin_range(item.nodeid)
        yield
        self._device.end_range()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        # A fixture may start work that waits for its test.
        fault = self._settle(item, 0 if call.when == "setup" else self._seconds)
        text = (self._findings.claim() if self._findings else "") or fault
        # As an exception it meets `xfail`, `--pdb` and other plug-ins as any failure does.
        failure = _failure(text) if text else None
        if failure and (call.excinfo is None or call.excinfo.errisinstance(pytest.skip.Exception)):
            call.excinfo = failure
        report: pytest.TestReport = (yield).get_result()
        if failure is None or call.excinfo is failure:
            return
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("heddle", text)  # type: ignore[union-attr]
        else:
            report.longrepr = f"{report.longreprtext}\n\n{text}" if report.failed else text
            report.outcome = "failed"
