"""`heddle cache`, the limit on its size, and what a bad disk or a bad moment can do to it."""

import contextlib
import os
import re
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from disk_support import failing_writes, files_in, with_own_mounts
from run_support import FAILURE, assert_refused
from test_compile import Project

# Each argument is a block's size, and so an entry in the cache. It ends when its input does.
SOURCE = r"""
#include <cstdio>
#include <cstdlib>

__global__ void count(unsigned* total) { atomicAdd(total, 1); }

int main(int words, char** word) {
  unsigned* total;
  cudaMallocManaged(&total, sizeof *total);
  *total = 0;
  for (int i = 1; i < words; ++i) count<<<1, std::atoi(word[i])>>>(total);
  cudaDeviceSynchronize();
  std::printf("%u\n", *total);
  std::fflush(stdout);
  std::getchar();
  cudaFree(total);
}
"""

KIB, DAY = 1024, 24 * 3600


@pytest.fixture
def program(nvcc):
    return nvcc(SOURCE)


@pytest.fixture
def compile_for(heddle, program):
    """Runs the kernel with these sizes of block, and gives the entries that this added."""

    def run(*sizes, **options):
        before = files_in(heddle.cache)
        result = heddle("run", "--tier=jit", program, *sizes, **options)
        assert (result.returncode, result.stdout, result.stderr) == (0, f"{sum(sizes)}\n", "")
        return [file for file in files_in(heddle.cache) if file not in before]

    return run


@pytest.fixture
def project(heddle, tmp_path):
    (tmp_path / "project").mkdir()
    return Project(heddle, tmp_path / "project")


def plant(path, size=1, age=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"x" * size)
    return make_old(path, age)


def make_old(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def entries_shown(heddle):
    rows = re.findall(r"^ *[\d.]+ \w+ +(\d+)  (.*)$", heddle.output("cache"), re.M)
    return {title: int(count) for count, title in rows if count != "0"}


@contextlib.contextmanager
def running(heddle, *arguments, **options):
    """A run that has printed its first line, and waits for its input to end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([heddle.path, *arguments], env=heddle.env, **pipes, **options) as process:
        assert process.stdout.readline()
        yield
    assert process.returncode == 0


def test_shows_and_clears_every_part(heddle, compile_for, project):
    assert entries_shown(heddle) == {}
    compile_for(1, 2)
    project.run()
    plant(heddle.cache / "registers-v1/old")
    plant(heddle.cache / "gpu/0123456789abcdef").write_text("heddle gpu code 1\n")
    for name in (
        "cupy-cpu/a.cubin",
        "triton-cpu/K/a.ptx",
        "triton-cpu/K/a.cubin",
        "pocl/a",
        "pocl/b",
    ):
        plant(heddle.cache / "clients-1" / name)
    assert entries_shown(heddle) == {
        "programs compiled from source files": 3,
        "kernels compiled by the JIT": 2,
        "register counts from ptxas": 1,
        "kernels with probes, for --gpu": 1,
        "what CuPy, Numba, Triton and PoCL compile": 3,
        "in all": 10,
    }
    assert heddle.output("cache").startswith(f"folder  {heddle.cache}\nlimit   2.00 GiB\n")
    assert re.fullmatch(r"removed [\d.]+ KiB from .*\n", heddle.output("cache", "clear"))
    assert (files_in(heddle.cache), entries_shown(heddle)) == ([], {})


def test_others_files_in_a_shared_folder_stay(heddle, compile_for, tmp_path):
    names = ["notes", "code/main.c", "code/heddle-master/a", "code/" + "a" * 64, "gpu/x.heddle"]
    others = sorted(plant(heddle.cache / name, 100 * KIB, DAY) for name in names)
    outside = plant(tmp_path / "outside/file")
    compile_for(1, env={"HEDDLE_CACHE_LIMIT": "1K"})
    (heddle.cache / "clients-1/link").symlink_to(outside.parent)
    heddle.output("cache", "clear")
    assert (files_in(heddle.cache), outside.exists()) == (others, True)


@pytest.mark.parametrize("part", ["programs-v1", "registers-v1", "clients-1"])
def test_others_files_behind_a_linked_part_stay(heddle, tmp_path, part):
    others = [plant(tmp_path / name, 100 * KIB, DAY) for name in ("notes", "photos/cat")]
    (heddle.cache / part).symlink_to(tmp_path)
    for command in ["run", "true"], ["cache", "clear"]:
        plant(tmp_path / "0123456789abcdef.heddle", age=DAY)
        heddle.output(*command, env={"HEDDLE_CACHE_LIMIT": "1K"})
        assert files_in(tmp_path) == others


@pytest.mark.parametrize(
    ("limit", "shown"),
    [("500M", "500.00 MiB"), ("1.5gb", "1.50 GiB"), ("64 KiB", "64.00 KiB"), ("0", "none")],
)
def test_limits(heddle, limit, shown):
    assert f"limit   {shown}\n" in heddle.output("cache", env={"HEDDLE_CACHE_LIMIT": limit})


@pytest.mark.parametrize("limit", ["500", "-1G", "G", "1e30T", "nanM", "2 dogs"])
def test_bad_limits(heddle, limit):
    for command in ["cache", "trim"], ["run", "true"]:
        result = heddle(*command, env={"HEDDLE_CACHE_LIMIT": limit})
        assert_refused(result, FAILURE, f"HEDDLE_CACHE_LIMIT is '{limit}'", "500M")


def test_bad_uses(heddle):
    assert_refused(heddle("cache", "clean"), FAILURE, "show, trim or clear")
    nowhere = dict.fromkeys(["HEDDLE_CACHE_DIR", "XDG_CACHE_HOME", "HOME"])
    assert_refused(heddle("cache", env=nowhere), FAILURE, "there is no cache")


def test_the_least_recently_used_goes_first(heddle, compile_for):
    entries = [make_old(*compile_for(size), 100 - size) for size in (1, 2, 3)]
    assert compile_for(1) == []
    two = sum(-(-entry.stat().st_size // 4096) * 4 for entry in entries[::2])
    heddle.output("cache", "trim", env={"HEDDLE_CACHE_LIMIT": f"{two * 8 / 7 + 1}K"})
    assert files_in(heddle.cache) == sorted(entries[::2])


def test_a_run_keeps_to_the_limit(heddle, compile_for):
    compile_for(*range(1, 13), env={"HEDDLE_CACHE_LIMIT": "32K"})
    sizes = [file.stat().st_size for file in files_in(heddle.cache)]
    assert 0 < len(sizes) < 12
    assert sum(sizes) <= 32 * KIB


def test_a_run_trims_what_clients_added_once_an_hour(heddle):
    env = {"HEDDLE_CACHE_LIMIT": "100K"}
    heddle.output("run", "true", env=env)
    old, new = (plant(heddle.cache / f"clients-1/cupy-cpu/{age}", 60 * KIB, age) for age in (9, 1))
    heddle.output("run", "true", env=env)
    assert old.exists()
    assert "over the limit" in heddle.output("cache", env=env)
    make_old(heddle.cache / ".heddle-trimmed", DAY)
    heddle.output("run", "true", env=env)
    assert files_in(heddle.cache) == [new]


def test_a_running_program_stays(heddle, project):
    for _ in "compiled", "found":
        with running(heddle, "run", "app.cu", cwd=project.folder):
            assert "that running programs may need" in heddle.output("cache", "clear")
            assert [file.name for file in files_in(heddle.cache)] == ["app"]
        project.run()
    heddle.output("cache", "clear")
    assert files_in(heddle.cache) == []


def test_clients_files_stay_while_a_program_uses_cuda(heddle, program):
    with running(heddle, "run", program, "1"):
        cubin = plant(heddle.cache / "clients-1/cupy-cpu/a.cubin", age=DAY)
        assert "kept 4.00 KiB" in heddle.output("cache", "clear")
        assert cubin.exists()
    heddle.output("cache", "clear")
    assert not cubin.exists()


def test_it_is_private_whatever_the_umask(heddle, compile_for, project):
    compile_for(1, umask=0)
    project.run(umask=0)
    assert [path for path in heddle.cache.rglob("*") if path.stat().st_mode & 0o077] == []
    root = heddle.cache / "new/root"
    project.run(umask=0, env={"HEDDLE_CACHE_DIR": root})
    assert root.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("change", ["empty", "cut", "flip", "swap", "writable", "foreign"])
def test_a_doubtful_entry_is_made_again(heddle, compile_for, project, change):
    if change == "foreign" and os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    compile_for(1, 2)
    project.run()
    whole = {file: file.read_bytes() for file in files_in(heddle.cache)}
    _, *others = *whole.values(), b"?"
    for (file, contents), other in zip(whole.items(), others, strict=True):
        flipped = contents[:-1] + bytes([contents[-1] ^ 1])
        damaged = {"empty": b"", "cut": contents[:-1], "flip": flipped, "swap": other}
        file.write_bytes(damaged.get(change, contents))
        if change == "writable":
            file.chmod(0o777)
        if change == "foreign":
            os.chown(file, 12345, 12345)
    compile_for(1, 2)
    assert (project.run().stdout, len(project.compilations())) == ("1\n", 2)
    assert {file: file.read_bytes() for file in files_in(heddle.cache)} == whole
    assert {(file.stat().st_uid, file.stat().st_mode & 0o77) for file in whole} == {
        (os.geteuid(), 0)
    }


@pytest.mark.parametrize("limit", ["0", "16K"])
def test_eight_processes_at_once_and_one_that_clears(heddle, program, project, limit):
    env = {"HEDDLE_CACHE_LIMIT": limit}

    def use(_):
        results = heddle("run", "--tier=jit", program, 1, 2, env=env), project.run(env=env)
        return [(result.returncode, result.stdout) for result in results]

    with ThreadPoolExecutor(8) as pool:
        users = [pool.submit(use, each) for each in range(8)]
        while limit != "0" and not all(user.done() for user in users):
            heddle.output("cache", "clear")
            time.sleep(0.02)
    assert [user.result() for user in users] == [[(0, "3\n"), (0, "1\n")]] * 8
    assert limit != "0" or len(files_in(heddle.cache)) == 5


@pytest.mark.parametrize("named_files", [False, True])
def test_a_full_disk(heddle, compile_for, project, tmp_path, named_files):
    env = failing_writes(tmp_path, heddle.cache, "full", named_files)
    assert compile_for(1, env=env) == []
    result = project.run(env=env)
    assert (result.returncode, result.stdout) == (0, "1\n")
    assert re.search("without the cache.*No space left", result.stderr)
    assert files_in(heddle.cache) == []


def test_a_limit_on_the_size_of_files_kills_nothing(compile_for):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert compile_for(1, preexec_fn=limit) == []


@pytest.mark.parametrize("named_files", [False, True])
def test_a_kill_in_mid_write(heddle, program, compile_for, project, tmp_path, named_files):
    env = failing_writes(tmp_path, heddle.cache, "kill", named_files) | {"TMPDIR": tmp_path}
    assert heddle("run", "--tier=jit", program, 1, env=env).returncode == -signal.SIGKILL
    assert project.run(env=env).returncode == -signal.SIGKILL
    litter = files_in(heddle.cache)
    assert len(litter) == 2 or not named_files
    assert (len(compile_for(1)), project.run().stdout) == (1, "1\n")
    for path in *litter, heddle.cache / ".heddle-trimmed":
        make_old(path, DAY)
    heddle.output("run", "true")
    assert len(files_in(heddle.cache)) == 4


def test_ctrl_c_in_a_compilation_leaves_nothing(heddle, project, tmp_path):
    env = {"MEANWHILE": "kill -INT 0", "TMPDIR": tmp_path / "tmp"}
    result = project.run(
        env=env,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (result.returncode, result.stdout) == (-signal.SIGINT, "")
    assert list(env["TMPDIR"].iterdir()) == []


@pytest.mark.parametrize(
    "setup",
    [
        "mount -t tmpfs -o ro none home",
        "mount -t tmpfs -o noexec none home",
        "mount -t tmpfs -o size=4k none home; echo > home/filler",
        "mount -t tmpfs -o noexec none tmp",
    ],
)
def test_awkward_file_systems(heddle, program, project, setup):
    script = f"""mkdir home tmp; {setup}
        unset HEDDLE_CACHE_DIR XDG_CACHE_HOME; export HOME=$PWD/home TMPDIR=$PWD/tmp
        for verb in run check profile; do "$0" $verb --tier=jit "$1" 5; done
        "$0" run app.cu; "$0" cache > /dev/null; ls -A tmp"""
    result = with_own_mounts(heddle, script, program, cwd=project.folder)
    assert (result.returncode, result.stdout) == (0, "5\n5\n5\n1\n"), result.stderr


def test_a_relative_folder_stays_where_it_is(heddle, program, tmp_path):
    command = "sh", "-c", 'mkdir below; cd below; exec "$0" 1', program
    heddle.output("run", "--tier=jit", *command, env={"HEDDLE_CACHE_DIR": "here"}, cwd=tmp_path)
    assert [file.parent for file in files_in(tmp_path)] == [tmp_path / "here/code"]
