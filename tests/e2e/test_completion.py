"""Completion, in each shell itself, and the man page."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import TIMEOUT_SECONDS

# What is typed before the tab, and what the line then is.
LINES = {
    "heddle prof": "heddle profile",
    "heddle check --sar": "heddle check --sarif",
    "heddle run --tier j": "heddle run --tier jit",
    "heddle run --tier=int": "heddle run --tier=interpreter",
    "heddle check --only race,bar": "heddle check --only race,barrier",
    "heddle profile --device=t4,a10": "heddle profile --device=t4,a100",
    "heddle check --json rep": "heddle check --json report.json",
    "heddle check --json=rep": "heddle check --json=report.json",
    "heddle run --threads rep": "heddle run --threads rep",
    "heddle run --threads 2 bum": "heddle run --threads 2 bump.cu",
    "heddle run --gpu sha256s": "heddle run --gpu sha256sum",
    "heddle run bump.cu --tie": "heddle run bump.cu --tie",
    "heddle run --tier=jit bump.cu rep": "heddle run --tier=jit bump.cu report.json",
    "heddle run -- heddle doc": "heddle run -- heddle doctor",
    "heddle cc -O2 bum": "heddle cc -O2 bump.cu",
}

BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"

# How to start each, and then to make Ctrl-T print the line and clear it.
SHELLS = {
    "bash": (
        ["--norc", "-i"],
        f"source {BASH_COMPLETION}; source <(heddle completion bash); "
        """bind -x '"\\C-t": echo "<<$READLINE_LINE>>"; READLINE_LINE='""",
    ),
    "zsh": (
        ["-f", "-i"],
        "autoload compinit; compinit -u -D; source <(heddle completion zsh); bindkey -e; "
        'show() { print -r -- "<<$BUFFER>>"; BUFFER= }; zle -N show; bindkey ^T show',
    ),
}


@pytest.fixture
def env(heddle, tmp_path):
    for name in "bump.cu", "report.json":
        (tmp_path / name).touch()
    return {"PATH": f"{heddle.path.parent}:/usr/bin:/bin", "HOME": str(tmp_path), "TERM": "dumb"}


def installed(name):
    if not shutil.which(name) and not Path(name).exists():
        pytest.skip(f"`scripts/setup test` installs {name}")
    return name


def answer(heddle, *words):
    kind, *lines = heddle.output("complete", *words).splitlines()
    return [line.split("\t")[0] for line in lines] if kind == "words" else kind


def subcommands(heddle):
    return re.findall(r"^  (\w+)", heddle.output("--help").split("Subcommands:")[1], re.MULTILINE)


def flags(heddle, subcommand):
    """Those that `--help` lists."""
    lists = re.findall(r"^  (-\S+)", heddle.output(subcommand, "--help"), re.MULTILINE)
    return ",".join(lists).split(",")


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_at_the_terminal(shell, env, tmp_path):
    installed(BASH_COMPLETION)
    options, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = ["setsid", "--ctty", installed(shell), *options]

    def typed(keys):
        os.write(ours, keys.encode())
        shown = b""
        while not (line := re.search(rb"<<(heddle[^<>]*)>>", shown)):
            assert select.select([ours], [], [], TIMEOUT_SECONDS)[0], shown
            shown += os.read(ours, 4096)
        return line[1].decode().strip()

    with subprocess.Popen(command, env=env, cwd=tmp_path, **streams) as process:
        try:
            typed(f"{setup}; echo '<<'heddle'>>'\n")
            assert {line: typed(f"{line}\t\x14") for line in LINES} == LINES
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_fish(env, tmp_path):
    script = "heddle completion fish | source; for line in $argv; complete -C $line; echo ===; end"
    command = [installed("fish"), "--no-config", "-c", script, *LINES]
    result = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr == ""
    for (line, whole), offered in zip(LINES.items(), result.stdout.split("===\n"), strict=False):
        words = {each.split("\t")[0] for each in offered.splitlines()}
        assert words == (set() if line == whole else {whole.split()[-1]}), line
    assert result.stdout.count("===") == len(LINES)


def test_it_offers_what_help_lists(heddle):
    assert answer(heddle, "") == answer(heddle) == subcommands(heddle)
    for subcommand in set(subcommands(heddle)) - {"cc"}:
        assert answer(heddle, subcommand, "-") == flags(heddle, subcommand)


def test_the_values_are_those_that_are_taken(heddle):
    for words in ("run", "--tier"), ("check", "--only"), ("completion",), ("cache",):
        refusal = heddle(*words, "wrong", *["true"] * (len(words) - 1))
        assert refusal.returncode == 125
        taken = re.search(r"(?:takes|choose) ((?:\w+, )*\w+ or \w+)", refusal.stderr)[1]
        assert sorted(answer(heddle, *words, "")) == sorted(re.split(", | or ", taken))
    models = [line.split()[0] for line in heddle.output("devices").split("\n\n")[0].splitlines()]
    assert answer(heddle, "devices", "") == models[1:]
    assert answer(heddle, "run", "--device", "./my") == "files"


def test_nonsense_gets_nothing(heddle):
    for words in ("wrong", ""), ("run", "--wrong=", "--gpu=x"), ("devices", "a", "b"), ("--", "-"):
        assert answer(heddle, *words) == []


def test_the_man_page_has_every_flag(heddle):
    command = [installed("groff"), "-man", "-ww", "-Tascii", "-P-cbou"]
    result = subprocess.run(command, input=heddle.output("man"), capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    _, *parts = re.split(r"^   heddle (\w+)$", result.stdout, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert list(sections) == subcommands(heddle)
    for name in sections.keys() - {"cc"}:
        assert set(flags(heddle, name)) <= set(re.findall(r"-[\w-]+", sections[name]))
    assert "heddle run [OPTIONS] [--] SOURCE [ARGUMENTS...]" in sections["run"]
    assert re.search(r"--tier TIER\s+How kernels run", sections["run"])
