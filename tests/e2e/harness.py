"""How the end-to-end tests start Heddle and compile CUDA programs."""

import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from without_nvcc import BEYOND_CLANG, REASON
from workspace import ROOT, reached_files

__all__ = ["ROOT", "TIMEOUT_SECONDS", "Clang", "Heddle", "Nvcc", "find_nvcc"]

# Only a guard against hangs: no test passes or fails by its speed.
TIMEOUT_SECONDS = 600

# The programs that clang has been found unable to make.
beyond_clang = set()


@functools.cache
def find_nvcc():
    """The path of the toolkit's compiler, or None."""
    if "HEDDLE_TEST_NVCC" in os.environ:
        path = Path(os.environ["HEDDLE_TEST_NVCC"])
        return path if path.is_file() else None
    found = subprocess.run(
        [ROOT / "scripts/find-cuda"], capture_output=True, text=True, check=False
    )
    return Path(found.stdout.strip(), "bin/nvcc") if found.returncode == 0 else None


class Heddle:
    """Runs `heddle` with its own cache folder, nvcc on PATH and none of the caller's settings."""

    def __init__(self, path, cache):
        self.path = path
        self.cache = cache
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("HEDDLE_")}
        self.env["HEDDLE_CACHE_DIR"] = str(cache)
        if nvcc := find_nvcc():
            self.env["PATH"] = f"{nvcc.parent}{os.pathsep}{os.environ['PATH']}"
        else:
            self.env["HEDDLE_TOOLKIT"] = "none"

    def __call__(self, *arguments, env=None, **options):
        """The finished process, its output as text. `env` adds variables (None removes one), and
        other options go to subprocess.run."""
        variables = {k: str(v) for k, v in (self.env | (env or {})).items() if v is not None}
        defaults = {"capture_output": True, "text": True, "timeout": TIMEOUT_SECONDS}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, env=variables, check=False, **defaults | options)

    def output(self, *arguments, **options):
        """The stdout of a run that must succeed."""
        result = self(*arguments, **options)
        assert result.returncode == 0, f"exit {result.returncode}\n{result.stdout}{result.stderr}"
        return result.stdout


class Nvcc:
    """Compiles with nvcc, and keeps each result under a hash of all that went into it.

    Results are shared between tests and between runs, so copy one before changing it. Line
    information gives a source's file name and lines, but its folder may be gone.
    """

    def __init__(self, path, cache):
        self.path = path
        self.command = [path]
        self.cache = cache
        self.versions = b"".join(subprocess.check_output([c, "--version"]) for c in (path, "g++"))

    def __call__(self, source, *flags, name="program.cu", output=None):
        """Compiles a Path, or text as a file called `name`, into a file called `output`.

        nvcc gets just `flags`. Further input files go among them as Paths.
        """
        if isinstance(source, str):
            source = self._store(source, name)
        arguments = [source, *flags]
        key = hashlib.sha256(self.versions)
        for argument in arguments:
            if isinstance(argument, Path):
                for file in reached_files(argument) if is_source(argument) else [argument]:
                    key.update(repr((file.name, file.read_bytes())).encode())
            else:
                key.update(repr(argument).encode())
        result = self.cache / key.hexdigest()[:24] / (output or source.stem)
        if not result.exists() and result not in beyond_clang:
            self._compile(arguments, result)
        if result in beyond_clang:
            pytest.skip(REASON)
        return result

    def _store(self, text, name):
        path = self.cache / hashlib.sha256(text.encode()).hexdigest()[:24] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.write(text)
        Path(file.name).replace(path)
        return path

    def _compile(self, arguments, result):
        result.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=result.parent) as folder:
            partial = Path(folder) / result.name
            command = [*self.command, *arguments, "-o", partial]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if BEYOND_CLANG.search(run.stderr) and not find_nvcc():
                beyond_clang.add(result)
                return
            assert run.returncode == 0, f"the compiler failed:\n{run.stdout}{run.stderr}"
            shutil.move(partial, result)


class Clang(Nvcc):
    """The same with `heddle cc` and clang. Its programs name the libraries beside that `heddle`."""

    def __init__(self, heddle, cache):
        self.command = [heddle, "cc", "--compiler=clang"]
        self.cache = cache
        headers = sorted((heddle.parents[1] / "include").resolve().rglob("*.h"))
        digest = hashlib.sha256(
            subprocess.check_output([*self.command, "--version"]) + bytes(heddle)
        )
        for file in heddle, *headers:
            digest.update(file.read_bytes())
        self.versions = digest.digest()

    @property
    def path(self):
        """A test that looks into the toolkit cannot do without one."""
        pytest.skip(REASON)


def is_source(path):
    return path.suffix in {".cu", ".c", ".cpp"}
