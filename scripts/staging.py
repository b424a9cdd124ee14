"""What the scripts that make packages share: an installation in a folder of their own."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from workspace import ROOT

# Under a prefix, as packaging/CMakeLists.txt lays it out.
HOME = "libexec/heddle"
DOCUMENTS = "share/doc/heddle"
NOTICES = f"{DOCUMENTS}/THIRD-PARTY-NOTICES"


def fail(message: object) -> NoReturn:
    sys.exit(f"{Path(sys.argv[0]).stem}: {message}")


@contextmanager
def explained() -> Iterator[None]:
    """Ends the script with a message, and no traceback, if a file or a tool fails."""
    try:
        yield
    except subprocess.CalledProcessError as error:
        fail(f"{error}\n{error.stderr}")
    except OSError as error:
        fail(error)


def output(*command: str | Path, folder: Path | None = None) -> str:
    if not shutil.which(command[0]):
        raise FileNotFoundError(f"there is no {command[0]}; run `scripts/setup packages`")
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def elf_files(folder: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(filter(is_elf, files))


def parse_options(description: str, default_name: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--output", type=Path, help=f"default: {default_name} in that folder")
    return parser.parse_args()


def stage(build: Path, prefix: Path) -> None:
    if not (build / "bin/heddle").exists():
        fail(f"there is no bin/heddle in {build}; run `make` first")
    os.environ.pop("DESTDIR", None)
    # Naming the one component keeps the install_manifest.txt of a real installation.
    output("cmake", "--install", build, "--prefix", prefix, "--component", "Unspecified")
    if not (prefix / NOTICES).exists():
        fail("found no notices for the bundled libraries; make packages on Debian or Ubuntu")


def make_readable(top: Path) -> None:
    """Gives all users the same rights, whatever the umask of the checkout and the build."""
    for path in top, *top.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def deliver(made: Path, wanted: Path) -> None:
    """Moves the package into place, so that a failure leaves no half of it there."""
    partial = wanted.with_name(f"{wanted.name}.partial")
    try:
        shutil.move(made, partial)
        partial.replace(wanted)
    finally:
        partial.unlink(missing_ok=True)
    print(f"{wanted}: {wanted.stat().st_size / 1e6:.1f} MB")
