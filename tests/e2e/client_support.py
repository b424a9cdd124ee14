"""Python environments with a client's wheels, installed from PyPI as its users would."""

import hashlib
import sys
from pathlib import Path

from workspace import development_cache, install_once

PROGRAMS = Path(__file__).parent / "clients"


def python_with(client):
    """The interpreter of an environment with what clients/requirements/CLIENT.txt lists."""
    requirements = PROGRAMS / "requirements" / f"{client}.txt"
    key = hashlib.sha256(requirements.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = development_cache() / "clients" / f"{client}-{key}"
    return install_once(folder, "--no-compile", "-r", requirements) / "python"
