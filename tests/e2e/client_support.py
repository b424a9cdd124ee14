"""Python environments with a client's wheels, installed from PyPI as its users would."""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

from workspace import development_cache

PROGRAMS = Path(__file__).parent / "clients"


def python_with(client):
    """The interpreter of an environment with what clients/requirements/CLIENT.txt lists."""
    requirements = PROGRAMS / "requirements" / f"{client}.txt"
    key = hashlib.sha256(requirements.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = development_cache() / "clients" / f"{client}-{key}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    python = folder / "bin/python"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            install = ["-m", "pip", "install", "--quiet", "--no-compile", "-r", requirements]
            subprocess.run([python, *install], check=True)
            (folder / "complete").touch()
    return python
