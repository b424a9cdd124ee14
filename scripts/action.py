"""The steps of action.yml that are more than a few lines. They read its inputs from variables."""

import hashlib
import json
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from workspace import ROOT

FINDINGS_STATUS = 66
SOURCES = (
    *("CMakeLists.txt", "CMakePresets.json", "Makefile", "cmake", "packaging", "scripts"),
    *("include", "python", "src"),
    *("CONTRIBUTING.md", "LICENSE", "README.md", "docs", "examples"),
)


def fail(message: str) -> NoReturn:
    print("::error::" + message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
    sys.exit(1)


def give(**outputs: object) -> None:
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as file:
        for name, value in outputs.items():
            end = secrets.token_hex()
            file.write(f"{name}<<{end}\n{value}\n{end}\n")


def text(name: str) -> str:
    return os.environ["INPUT_" + name.upper().replace("-", "_")]


def switch(name: str) -> bool:
    if text(name).lower() not in {"true", "false"}:
        fail(f"`{name}` is {text(name)!r}; it takes true or false")
    return text(name).lower() == "true"


def words(name: str, refused: str) -> list[str]:
    """An input's words. Unquoted, those in `refused` would not do what their writer hopes."""
    given = text(name).strip()
    try:
        split = shlex.split(given)
    except ValueError as error:
        fail(f"`{name}` cannot be split into words: {error}")
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\[\s\S]|[^"\\])*\"""", "", given)
    if special := next((c for c in unquoted if c in refused), None):
        fail(f"`{name}` has {special!r}, but no shell reads it; quote that, or use bash -c '...'")
    return split


def build_key() -> str:
    """A name for what a build would give: from these sources, on this system, with its toolkit."""
    toolkit = subprocess.run([ROOT / "scripts/find-cuda"], capture_output=True, check=False).stdout
    digest = hashlib.sha256(Path("/etc/os-release").read_bytes() + toolkit)
    for top in (ROOT / name for name in SOURCES):
        for file in sorted([top, *top.rglob("*")]):
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(repr((str(file.relative_to(ROOT)), file.read_bytes())).encode())
    return f"heddle-{digest.hexdigest()}"


def find() -> None:
    if (sys.platform, os.uname().machine) != ("linux", "x86_64"):
        fail("Heddle needs Linux on x86-64")
    if archive := text("archive"):
        if not Path(archive).is_file():
            fail(f"`archive` is {archive!r}, which is not a file")
        give(archive=archive)
    elif not shutil.which("heddle"):
        give(archive=Path(os.environ["RUNNER_TEMP"], "heddle-bundle.tar.gz"), key=build_key())


def check() -> None:
    """Succeeds whatever it finds, so that the upload comes before the step that fails."""
    switch("upload")
    findings_fail = switch("fail-on-findings")
    flags, command = words("flags", ";&|<>`$"), words("command", ";&|<>`$\n")
    folder = Path(tempfile.mkdtemp(prefix="heddle-report.", dir=os.environ["RUNNER_TEMP"]))
    sarif, data = folder / "heddle.sarif", folder / "heddle.json"
    heddle = ["heddle", "check", "--sarif", str(sarif), "--json", str(data), *flags]
    status = subprocess.run([*heddle, "--", *command], check=False).returncode
    status = status if status >= 0 else 128 - status

    report = json.loads(data.read_text()) if data.exists() and data.stat().st_size else {}
    # An empty report would close the alerts that are open.
    if report.get("processes"):
        give(sarif=sarif, json=data)
    give(status=status)
    if status == FINDINGS_STATUS and findings_fail:
        give(failure="heddle check found bugs")
    elif status not in {0, FINDINGS_STATUS}:
        give(failure=f"heddle check ended with status {status}")
    elif report.get("exit_status") != 0:
        give(failure="the command failed")
    elif not report["processes"]:
        give(failure="no process used CUDA, so nothing was checked")


if __name__ == "__main__":
    {"find": find, "check": check}[sys.argv[1]]()
