"""What the scripts and the tests need to know about the checkout."""

import fcntl
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def development_cache() -> Path:
    """Where results that are slow to make are kept, for all checkouts."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return caches / "heddle-dev"


def install_once(folder: Path, *arguments: str | Path) -> Path:
    """The `bin` of a Python environment in `folder`, which has what pip installs with these."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            print(f"installing Python packages into {folder}", flush=True)
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "--quiet", *arguments], check=True)
            (folder / "complete").touch()
    return folder / "bin"


def includes(file: Path) -> list[str]:
    """The names in the #include lines of `file`, with their quotes or angle brackets."""
    text = file.read_text(errors="replace")
    return re.findall(r'^[ \t]*#[ \t]*include[ \t]*("[^"]+"|<[^>]+>)', text, re.MULTILINE)


def reached_files(source: Path, folders: Sequence[Path] = ()) -> list[Path]:
    """`source` and all that it includes, directly or not, from beside it or from `folders`."""
    reached = [source.resolve()]
    for file in reached:
        for name in includes(file):
            candidates = (folder / name[1:-1] for folder in (file.parent, *folders))
            header = next((path.resolve() for path in candidates if path.is_file()), None)
            if header and header not in reached:
                reached.append(header)
    return reached
