"""What the tests that hold the manual to the program share.

With HEDDLE_TEST_REWRITE=1 in the environment, they bring the quoted output up to date.
"""

import os
import re
import shutil
import subprocess
import textwrap

from harness import TIMEOUT_SECONDS
from workspace import ROOT

# Commands, then the last one's output. "..." stands for all before the word that follows it.
SESSION = re.compile(
    r"^(?P<commands>(?:    \$ .*\n)+)"
    r"(?P<output>(?:    \.\.\.\n    (?P<first_word>[a-z]+))?(?:.+\n|\n(?= ))*)",
    re.M,
)


def quoted(output):
    """Output as a page shows it: indented, and without the addresses, which vary."""
    return textwrap.indent(re.sub(r"0x[0-9a-f]{9,}", "0x7f...", output), "    ")


def assert_page_reads(page, current):
    if os.environ.get("HEDDLE_TEST_REWRITE"):
        page.write_text(current)
    assert page.read_text() == current, "run this test with HEDDLE_TEST_REWRITE=1"


def make_checkout(heddle, folder):
    """Gives a folder as much of a built checkout as the manual's commands use."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "build").mkdir()
    (folder / "build/bin").symlink_to(heddle.path.parent)


def type_in(commands, folder, env):
    """Runs commands one after another in one shell. Gives each one's output and exit status."""
    # The subshell puts `$?` back, for the next command to see.
    end = "status=$?; printf '\\0%d\\0' $status; (exit $status)"
    parts = subprocess.run(
        ["sh", "-c", "".join(f"{command}\n{end}\n" for command in commands)],
        cwd=folder,
        env={name: str(value) for name, value in env.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    ).stdout.split("\0")
    assert len(parts) == 2 * len(commands) + 1, f"the shell ended early: {parts[-1]}"
    return list(zip(parts[:-1:2], map(int, parts[1::2]), strict=True))


def with_real_sessions(text, folder, env):
    """A page, with what its `$` commands really print. One whose output it omits must succeed."""

    def commands_of(session):
        return re.findall(r"^    \$ (.*)", session["commands"], re.M)

    commands = [command for session in SESSION.finditer(text) for command in commands_of(session)]
    assert commands, "the page has no sessions"
    results = iter(type_in(commands, folder, env))

    def real_session(session):
        own = [next(results) for _ in commands_of(session)]
        for output, status in own[:-1] if session["output"] else own:
            assert status == 0, session["commands"] + output
        output = own[-1][0] if session["output"] else ""
        if word := session["first_word"]:
            assert f"\n{word}" in output, output
            output = "..." + output[output.index(f"\n{word}") :]
        return session["commands"] + quoted(output)

    return SESSION.sub(real_session, text)
