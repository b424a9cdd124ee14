"""Makes each package and installs it for a user with few rights."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from harness import TIMEOUT_SECONDS, find_nvcc
from workspace import ROOT

NOBODY = 65534

# Adds one to 64 numbers. With an argument, the last thread goes past their end.
PROGRAM = r"""
#include <cstdio>
__global__ void bump(int* x, int skew) { x[threadIdx.x + skew] += 1; }
int main(int count, char**) {
  int *x, host[64], sum = 0;
  cudaMalloc(&x, sizeof host);
  cudaMemset(x, 0, sizeof host);
  bump<<<1, 64>>>(x, count - 1);
  cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
  for (int each : host) sum += each;
  printf("%d\n", sum);
  cudaFree(x);
}
"""


class User:
    """Is not root, may not write at home, and has a space in every path."""

    def __init__(self, top):
        self.top, self.home, self.work = top, top / "my home", top / "my work"
        top.chmod(0o755)
        self.home.mkdir(mode=0o555)
        self.work.mkdir()
        self.identity = {}
        if os.geteuid() == 0:
            self.identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            os.chown(self.work, NOBODY, NOBODY)
        self.env = {"HOME": self.home, "PATH": "/usr/bin:/bin", "TMPDIR": "/tmp"}
        nvcc = find_nvcc()
        self.has_nvcc = bool(nvcc) and self("test", "-x", nvcc).returncode == 0
        self.env |= {"CUDA_HOME": nvcc.parents[1]} if self.has_nvcc else {"HEDDLE_TOOLKIT": "none"}

    def __call__(self, *command, env=None, **options):
        return subprocess.run(
            command,
            env=self.env | (env or {}),
            cwd=self.work,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
            **self.identity | options,
        )

    def output(self, *command, **options):
        result = self(*command, **options)
        assert result.returncode == 0, f"exit {result.returncode}\n{result.stdout}{result.stderr}"
        return result.stdout

    def give(self, file):
        """A copy that this user can read."""
        copy = Path(shutil.copy(file, self.work))
        copy.chmod(0o755)
        return copy

    def write(self, name, text):
        (self.work / name).write_text(text)
        (self.work / name).chmod(0o644)
        return self.work / name


@dataclass
class Installation:
    user: User
    file: Path | None  # The package.
    prefix: Path  # Has bin and share.
    home: Path  # Has lib and include.
    documents: Path
    python: list = field(default_factory=list)  # Starts a Python that has the package.

    @property
    def heddle(self):
        return self.prefix / "bin/heddle"


def under_prefix(user, file, prefix, *python):
    parts = prefix, prefix / "libexec/heddle", prefix / "share/doc/heddle"
    return Installation(user, file, *parts, list(python))


def make(script, build, file):
    command = [sys.executable, "-B", ROOT / "scripts" / script, "--build", build, "--output", file]
    subprocess.run(command, check=True, umask=0o077)
    file.chmod(0o644)
    return file


def archive(user, build):
    file = make("bundle.py", build, user.top / "bundle.tar.gz")
    user.output("tar", "-xf", file)
    top = (user.work / "heddle").rename(user.work / "moved here")
    path = f"PYTHONPATH={top}/lib/heddle/python"
    return Installation(user, file, top, top, top, ["env", path, "/usr/bin/python3"])


def dpkg(user, *arguments):
    """Runs dpkg on a system of the user's own, which has no other packages."""
    root = user.work / "a system"
    user.output("mkdir", "-p", root / "var/lib/dpkg/updates")
    force = "--force-not-root,depends,script-chrootless,bad-path"
    return user.output("dpkg", f"--root={root}", "--log=/dev/null", force, *arguments)


def deb(user, build):
    file = make("deb.py", build, user.top / "heddle.deb")
    dpkg(user, "--install", file)
    usr = user.work / "a system/usr"
    path = f"PYTHONPATH={usr}/lib/python3/dist-packages"
    return under_prefix(user, file, usr, "env", path, "/usr/bin/python3")


def environment(user):
    """A Python environment that sees the system's pip and pytest."""
    prefix = user.work / "an environment"
    user.output("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", prefix)
    return prefix, prefix / "bin/python"


def wheel(user, _):
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", user.top, ROOT]
    subprocess.run(command, check=True)
    (file,) = user.top.glob("*.whl")
    file.chmod(0o644)
    prefix, python = environment(user)
    user.output(python, "-m", "pip", "install", "--no-index", file)
    return under_prefix(user, file, prefix, python)


def git(user, _):
    """The last commit. Whoever runs the tests installs it, as pip needs their index and ccache."""
    prefix, python = environment(user)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    url = f"git+{ROOT.as_uri()}@{head}"
    subprocess.run([python, "-m", "pip", "install", url], check=True, umask=0o022)
    return under_prefix(user, None, prefix, python)
