"""Starts jobs with Open MPI, on this host or on several that are made of namespaces."""

import contextlib
import os
import shutil
import subprocess

import pytest
from harness import TIMEOUT_SECONDS
from run_support import script

# Ranks may outnumber cores, and CI may be root. They talk through memory and the loopback alone.
VARIABLES = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    # hwloc's plug-ins would start OpenCL.
    "HWLOC_PLUGINS_PATH": os.devnull,
}

needs_mpi = pytest.mark.skipif(not shutil.which("mpicxx"), reason="needs libopenmpi-dev")


def compile_flags():
    """What nvcc needs for a program that uses MPI's C bindings."""
    folders = subprocess.check_output(["mpicxx", "--showme:incdirs"], text=True).split()
    return [*(f"-I{folder}" for folder in folders), "-DOMPI_SKIP_MPICXX", "-lmpi"]


class Launcher:
    """Stands for the `heddle` fixture. Each call is a job, with Heddle inside mpirun or outside."""

    def __init__(self, heddle, folder, *options, inside=True, prefix=(), variables=None):
        self.heddle, self.folder, self.inside, self.prefix = heddle, folder, inside, prefix
        self.mpirun = ["mpirun", *options]
        self.env = heddle.env | VARIABLES | {"TMPDIR": str(folder / "tmp")} | (variables or {})
        (folder / "tmp").mkdir(exist_ok=True)

    def __call__(self, *arguments):
        """The arguments are Heddle's, then `--`, then the ranks' command."""
        split = arguments.index("--")
        tool, command = [self.heddle.path, *arguments[:split]], arguments[split + 1 :]
        words = [*self.mpirun, *tool] if self.inside else [*tool, *self.mpirun]
        return subprocess.run(
            [str(word) for word in (*self.prefix, *words, *command)],
            env=self.env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def output(self, *arguments):
        result = self(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def leftovers(self):
        return [path for path in self.folder.rglob("*heddle-*") if "ompi." not in str(path)]


class Cluster:
    """Two hosts with a wire between them and no other network. Each has its own name and TMPDIR."""

    ADDRESSES = ("10.213.0.1", "10.213.0.2")

    def __init__(self, folder, holders):
        self.folder = folder
        self.enter = [["nsenter", "-t", str(each.pid), "-n", "-u", "-m", "-w"] for each in holders]
        first, second = (str(each.pid) for each in holders)
        self.on(0, f"ip link add wire netns {first} type veth peer name wire netns {second}")
        (folder / "tmp").mkdir(exist_ok=True)
        for host, address in enumerate(self.ADDRESSES):
            self.on(host, f"hostname host{host} && ip address add {address}/24 dev wire")
            self.on(host, "ip link set wire up && ip link set lo up && mount -t tmpfs none tmp")
        # As with ssh, the other host gets none of the caller's variables.
        self.agent = script(
            folder / "remote",
            f"#!/bin/sh\nshift\nexec {' '.join(self.enter[1])} env -i PATH=/usr/bin:/bin "
            f'TMPDIR="$TMPDIR" HWLOC_PLUGINS_PATH={os.devnull} sh -c "$*"\n',
        )

    def on(self, host, command):
        subprocess.run([*self.enter[host], "sh", "-c", command], check=True)

    def launcher(self, heddle, *options, **more):
        """Of four ranks, two on each host."""
        hosts = ",".join(f"{address}:2" for address in self.ADDRESSES)
        variables = {
            "OMPI_MCA_plm_rsh_agent": str(self.agent),
            "OMPI_MCA_btl": "self,vader,tcp",
            "OMPI_MCA_oob_tcp_if_include": "wire",
            "OMPI_MCA_btl_tcp_if_include": "wire",
        } | more.pop("variables", {})
        options = ("-n", 4, "-H", hosts, "-x", "HEDDLE_CACHE_DIR", *options)
        return Launcher(
            heddle, self.folder, *options, prefix=self.enter[0], variables=variables, **more
        )


@contextlib.contextmanager
def two_hosts(folder):
    """The namespaces have no names, and end with the processes that hold them."""
    unshare = ["unshare", "--net", "--uts", "--mount"]
    probe = [*unshare, "sh", "-c", "ip link add type veth && mount -t tmpfs none ."]
    if subprocess.run(probe, cwd=folder, capture_output=True, check=False).returncode != 0:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    with contextlib.ExitStack() as stack:
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": folder}
        hold = [*unshare, "sh", "-c", "echo && exec cat"]
        holders = [stack.enter_context(subprocess.Popen(hold, **options)) for _ in range(2)]
        for holder in holders:
            holder.stdout.readline()
        yield Cluster(folder, holders)
