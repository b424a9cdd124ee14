"""Disks that fill up, and writers that are killed."""

import subprocess

import pytest
from run_support import library

# A write under $FAILING_FOLDER stores half of its bytes, and then meets $FAILURE. With NAMED_FILES
# the file system is like NFS, which has no nameless files.
FAILING_WRITES = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int descriptor, const void* bytes, size_t count) {
  char link[64], path[4096] = "";
  const char* folder = getenv("FAILING_FOLDER");
  sprintf(link, "/proc/self/fd/%d", descriptor);
  readlink(link, path, sizeof path - 1);
  if (strncmp(path, folder, strlen(folder)) != 0)
    return syscall(SYS_write, descriptor, bytes, count);
  syscall(SYS_write, descriptor, bytes, count / 2);
  if (strcmp(getenv("FAILURE"), "kill") == 0) kill(getpid(), SIGKILL);
  while (strcmp(getenv("FAILURE"), "stall") == 0) pause();
  errno = ENOSPC;
  return -1;
}

#ifdef NAMED_FILES
int refuse(const char* path, int flags, int mode) __asm__("open");
int refuse(const char* path, int flags, int mode) {
  if ((flags & O_TMPFILE) != O_TMPFILE) return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
  errno = EOPNOTSUPP;
  return -1;
}
#endif
"""


def failing_writes(scratch, folder, failure, named_files=False):
    """The variables under which writes in `folder` meet a "full" disk, a "kill" or a "stall"."""
    shim = library(scratch / "libfail.so", FAILING_WRITES, *["-DNAMED_FILES"] * named_files)
    return {"LD_PRELOAD": shim, "FAILING_FOLDER": folder, "FAILURE": failure}


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def with_own_mounts(heddle, script, *arguments, **options):
    """Runs a shell script that may mount file systems, which only it sees. `$0` is `heddle`."""
    start = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    trial = subprocess.run([*start, "mount -t tmpfs none /mnt"], capture_output=True, check=False)
    if trial.returncode != 0:
        pytest.skip("this system does not let a user mount file systems")
    command = [*start, script, heddle.path, *map(str, arguments)]
    return subprocess.run(
        command, env=heddle.env, input="", capture_output=True, text=True, check=False, **options
    )
