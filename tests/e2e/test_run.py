"""`heddle run` is transparent to the command, and refuses clearly what it cannot do."""

import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest
from harness import TIMEOUT_SECONDS
from run_support import FAILURE, assert_refused, cc, copy_installation, script


@pytest.fixture(params=[[], ["--summary"]], ids=["exec", "supervised"])
def run(request):
    """The words before the command, for both ways in which Heddle starts one."""
    return ["run", *request.param]


def start(heddle, run, code, **options):
    """A running Python program that has printed its first line."""
    command = [heddle.path, *run, sys.executable, "-uc", code]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=heddle.env, text=True, **pipes | options)
    assert process.stdout.readline() == "ready\n"
    return process


def test_arguments_belong_to_the_command(heddle, run):
    words = ["--help", "--tier", "jit", "--", "", "a b", "[1,2]", "++", "run", "-X", "$HOME"]
    expected = "".join(f"<{word}>" for word in words)
    assert heddle.output(*run, "printf", "<%s>", *words) == expected
    assert heddle.output(*run, "--threads=1", "--", "printf", "<%s>", *words) == expected


def test_streams_and_status(heddle, run):
    result = heddle(*run, "sh", "-c", "cat; echo oops >&2; exit 42", input="typed")
    assert (result.returncode, result.stdout) == (42, "typed")
    assert result.stderr.startswith("oops\n")


def test_no_descriptor_or_blocked_signal_is_added(heddle, run):
    command = ["sh", "-c", "ls /proc/self/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status"]
    plain = subprocess.check_output(command, text=True, stdin=subprocess.DEVNULL)
    assert heddle.output(*run, *command) == plain


def test_an_ignored_sigchld_is_inherited(heddle, run):
    code = "import signal; print(signal.getsignal(signal.SIGCHLD).name); exit(3)"
    result = heddle(
        *run,
        *(sys.executable, "-c", code),
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
    )
    assert (result.returncode, result.stdout) == (3, "SIG_IGN\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE])
def test_death_by_signal(heddle, run, number):
    assert heddle(*run, "sh", "-c", f"kill -{int(number)} $$").returncode == -number


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_signals_reach_the_program(heddle, run, number):
    code = f"""
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [{int(number)}])
print("ready")
exit(signal.sigwait([{int(number)}]))
"""
    with start(heddle, run, code) as process:
        process.send_signal(number)
        assert process.wait(TIMEOUT_SECONDS) == number


def test_ctrl_c_arrives_once(heddle, run):
    # Signals are passed on in order, so a second SIGINT would come before the SIGUSR1.
    code = """
import signal
awaited = [signal.SIGINT, signal.SIGUSR1]
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready")
for _ in awaited:
    print(signal.sigwait(awaited).name)
"""
    terminal, device = pty.openpty()
    with start(heddle, run, code, stdin=device, preexec_fn=lambda: take(device)) as process:
        os.write(terminal, b"\x03")
        assert process.stdout.readline() == "SIGINT\n"
        process.send_signal(signal.SIGUSR1)
        assert process.stdout.read() == "SIGUSR1\n"
    os.close(terminal)
    os.close(device)


def take(device):
    """Makes `device` the controlling terminal of a new session."""
    os.setsid()
    os.close(os.open(os.ttyname(device), os.O_RDWR))


def test_killing_heddle_kills_the_program(heddle, run, tmp_path):
    heddle.env["TMPDIR"] = str(tmp_path)
    with start(heddle, run, "print('ready'); input(); print('alive')") as process:
        process.kill()
        assert process.stdout.read() == ""


def test_a_closed_stdout_is_seen(heddle, run):
    with start(heddle, run, "import os; print('ready'); os.close(1); input()") as process:
        assert process.stdout.read() == ""
        assert process.poll() is None


def test_nothing_stays_behind_a_plain_run(heddle):
    assert heddle.output("run", "sh", "-c", "echo $PPID") == f"{os.getpid()}\n"


def test_flags_reach_children_and_nested_runs(heddle):
    show = ["sh", "-c", "sh -c 'echo $HEDDLE_TIER $HEDDLE_THREADS $HEDDLE_DEVICE $LD_AUDIT'"]
    loader = heddle.path.parents[1] / "lib/heddle/libheddle_loader.so"
    outer = ["run", "--tier", "jit", "--threads", "3", "--device", "h100"]
    assert heddle.output(*outer, *show, env={"HEDDLE_TIER": "auto"}) == f"jit 3 h100 {loader}\n"
    nested = heddle.output(*outer, heddle.path, "run", "--threads", "5", *show)
    assert nested == f"jit 5 h100 {loader}\n"


def test_a_script_with_no_interpreter_line(heddle, run, tmp_path):
    assert heddle.output(*run, script(tmp_path / "plain", "echo $1"), "word") == "word\n"


@pytest.mark.parametrize(
    ("name", "status", "phrase"),
    [
        ("no-such-program", 127, "no such command"),
        ("./absent", 127, "No such file"),
        ("absent.cu", 127, "No such file"),
        ("here", 127, "write ./here"),
        ("./orphan", 127, "interpreter"),
        ("data", 127, "is not a program"),
        ("./data", 126, "chmod +x"),
        ("./folder", 126, "is a folder"),
        ("./junk", 126, "not a program"),
        ("./\x1b[31m", 127, r"\x1b[31m"),
    ],
)
def test_program_that_cannot_start(heddle, tmp_path, name, status, phrase):
    script(tmp_path / "here", "#!/bin/sh\n")
    script(tmp_path / "orphan", "#!/no/such/interpreter\n")
    script(tmp_path / "junk", "\x7fELF\0\0\0")
    (tmp_path / "data").touch()
    (tmp_path / "folder").mkdir()
    assert_refused(heddle("run", name, cwd=tmp_path), status, phrase)
    assert heddle("run", "--summary", name, cwd=tmp_path).returncode == status


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("run", "needs a command"),
        ("run --summary --", "needs a command"),
        ("run --tier", "--tier"),
        ("run --tier fast echo", "--tier is 'fast'; it takes auto, interpreter or jit"),
        ("run --tier jit --tier auto echo", "--tier"),
        ("run --timeout soon echo", "--timeout is 'soon'"),
        ("run --threads 0 echo", "--threads is '0'"),
        ("run --threads -2 echo", "--threads is '-2'"),
        ("run --device h1 echo", "h100"),
        ("run --fast echo", "--fast"),
        ("run --gpu --tier jit echo", "--tier is for the virtual GPU"),
        ("run --gpu --threads 2 echo", "--threads is for the virtual GPU"),
        ("run --device h100 --gpu echo", "--device is for the virtual GPU"),
        ("run -X -O3 echo", "--nvcc-flag is for a source file"),
        ("./a.out", "heddle run COMMAND"),
        ("devices h1", "h100"),
        ("doctor now", "now"),
    ],
)
def test_bad_command_line(heddle, words, phrase):
    assert_refused(heddle(*words.split()), FAILURE, phrase)


def test_bad_variable(heddle):
    assert_refused(heddle("run", "echo", env={"HEDDLE_THREADS": "many"}), FAILURE, "HEDDLE_THREADS")


def test_static_executable(heddle, tmp_path):
    result = heddle("run", cc(tmp_path / "tool", "int main() { return 7; }", "-static"))
    assert result.returncode == 7
    assert "warning" in result.stderr
    assert "fully static" in result.stderr

    kernels = '__attribute__((section(".nv_fatbin"))) char image[] = "x"; int main() {}'
    result = heddle("run", cc(tmp_path / "app", kernels, "-static"))
    assert_refused(result, FAILURE, "fully static", "without `-static`")


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_setuid_executable(heddle, tmp_path):
    if os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("the file system ignores setuid")
    program = tmp_path / "true"
    shutil.copy(shutil.which("true"), program)
    os.chown(program, 65534, -1)
    program.chmod(0o4755)
    result = heddle("run", program)
    assert result.returncode == 0
    assert "is setuid" in result.stderr


def test_installed_under_a_path_with_spaces_and_reached_by_a_link(heddle, tmp_path):
    libraries = copy_installation(heddle, tmp_path / "my tools")
    (tmp_path / "link").symlink_to(heddle.path)
    heddle.path = tmp_path / "link"
    code = "import ctypes; print(ctypes.CDLL('libcudart.so.13').cudaFree(None))"
    assert heddle.output("run", sys.executable, "-c", code) == "0\n"
    assert heddle.output("run", "printenv", "LD_AUDIT") == f"{libraries}/libheddle_loader.so\n"


@pytest.mark.parametrize("folder", ["a:b", "$LIB", "x" * 240], ids=["colon", "dollar", "long"])
def test_installed_where_the_dynamic_linker_cannot_go(heddle, tmp_path, folder):
    copy_installation(heddle, tmp_path / folder)
    assert_refused(heddle("run", "echo"), FAILURE, "move Heddle")


def test_incomplete_installation(heddle, tmp_path):
    copy_installation(heddle, tmp_path, "libcuda.so.1")
    assert_refused(heddle("run", "echo"), FAILURE, "libcuda.so.1", "build it again")
