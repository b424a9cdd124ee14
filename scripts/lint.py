#!/usr/bin/env python3
"""Checks C++ with clang-format and clang-tidy, and Python with ruff and mypy."""

import argparse
import math
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tidy import Tidy, Unit, read_units
from workspace import ROOT, development_cache, install_once

CLANG_FORMAT = "clang-format-19"
PYTHON_TOOLS = ("mypy==1.18.2", "ruff==0.14.0")
# What python/heddle imports, for mypy to read the types of.
TYPED_IMPORTS = ("numpy==2.4.6", "pytest==8.4.2")


def project_files(within: Sequence[Path]) -> list[Path]:
    """The files that git tracks or would offer to track, at or below the given paths."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    files = sorted({ROOT / name for name in names})
    return [file for file in files if file.is_file() and any(map(file.is_relative_to, within))]


def python_tool(name: str) -> Path:
    """A linter at its pinned version, installed on first use."""
    packages = PYTHON_TOOLS + TYPED_IMPORTS
    folder = development_cache() / "-".join(packages).replace("==", "-")
    return install_once(folder, *packages) / name


def passes(command: Sequence[str | Path], files: Sequence[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def newest_first(units: Sequence[Unit]) -> list[Unit]:
    """By the last change to each one's source. What is not committed comes first."""

    def named(*arguments: str) -> list[str]:
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).splitlines()

    changes = named("diff", "--name-only", "HEAD") + named("log", "--name-only", "--format=")
    ages = {ROOT / name: age for age, name in enumerate(dict.fromkeys(changes))}
    return sorted(units, key=lambda unit: ages.get(unit.source, -1))


def passes_clang_tidy(files: Sequence[Path], build: Path, jobs: int, minutes: float) -> bool:
    """Checks the sources among `files`, and each header through the sources that include it."""
    chosen = {file for file in files if file.suffix in {".cpp", ".h"}}
    if not chosen:
        return True
    if not (build / "compile_commands.json").exists():
        sys.exit(f"lint: {build} is not a configured build folder; run `make`, or pass --build")
    units = [unit for unit in read_units(build) if chosen.intersection(unit.files)]
    unbuilt = {file for file in chosen if file.suffix == ".cpp"} - {unit.source for unit in units}
    for file in sorted(unbuilt):
        print(f"{file}: error: no target in {build} compiles this file")
    clean = not unbuilt
    tidy, deadline = Tidy(build), time.monotonic() + 60 * minutes

    def check(unit: Unit) -> str | None:
        return tidy.check(unit) if time.monotonic() < deadline or tidy.knows(unit) else None

    left = 0
    with ThreadPoolExecutor(jobs) as pool:
        for findings in pool.map(check, newest_first(units)):
            print(findings or "", end="", flush=True)
            clean = clean and not findings
            left += findings is None
    if left:
        print(f"lint: clang-tidy had no time for the {left} oldest sources; the next run goes on")
    return clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--format", action="store_true", help="reformat instead of checking")
    parser.add_argument(
        "--minutes", type=float, default=math.inf, help="for clang-tidy, which starts at the newest"
    )
    options = parser.parse_args()
    for path in options.paths:
        if not project_files([path.resolve()]):
            parser.error(f"{path} holds no file of the project")

    files = project_files([path.resolve() for path in options.paths] or [ROOT])
    cxx = [file for file in files if file.suffix in {".cpp", ".cu", ".cuh", ".h"}]
    formatted = cxx + [file for file in files if file.suffix == ".js"]
    python = [file for file in files if file.suffix == ".py"]
    ruff = python_tool("ruff")
    if options.format:
        results = {
            "clang-format": passes([CLANG_FORMAT, "-i"], formatted),
            "ruff imports": passes([ruff, "check", "--quiet", "--select=I", "--fix"], python),
            "ruff format": passes([ruff, "format", "--quiet"], python),
        }
    else:
        typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
        results = {
            "clang-format": passes([CLANG_FORMAT, "--dry-run", "-Werror"], formatted),
            "ruff format": passes([ruff, "format", "--quiet", "--diff"], python),
            "ruff": passes([ruff, "check", "--quiet"], python),
            "mypy": passes([python_tool("mypy"), "--no-error-summary"], typed),
            "clang-tidy": passes_clang_tidy(
                cxx, options.build.resolve(), options.jobs, options.minutes
            ),
        }
    failed = [name for name, passed in results.items() if not passed]
    verdict = f"failed: {', '.join(failed)}" if failed else "ok"
    print(f"lint: {len(cxx)} C++ and {len(python)} Python files: {verdict}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
