"""`heddle run FILE.cu`. Most tests use a mock nvcc, which takes no time."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from run_support import FAILURE, assert_refused, script

# Makes a script that prints the header beside the source, and logs its arguments.
MOCK_NVCC = f"""#!{sys.executable} -S
import os, sys
words = sys.argv[1:]
if words == ["--version"]:
    print("Cuda compilation tools, release 13.0, V13.0.1")
    sys.exit()
with open("log", "a") as log:
    print(*words, file=log)
print("a remark on stdout", sys.stdin.read())
program, rule = (words[words.index(flag) + 1] for flag in ("-o", "-MF"))
open(rule, "w").write("program : app.cu \\\\\\n    value.h\\n")
open(program, "w").write("#!/bin/sh\\necho " + open("value.h").read() + "\\ncat")
os.chmod(program, 0o755)
os.system(os.environ.get("MEANWHILE", ""))
"""


class Project:
    """A folder with app.cu and its header, and the mock nvcc first in PATH."""

    def __init__(self, heddle, folder):
        self.heddle = heddle
        self.folder = folder
        self.nvcc = script(folder / "toolkit/bin/nvcc", MOCK_NVCC)
        heddle.env["PATH"] = f"{self.nvcc.parent}{os.pathsep}{heddle.env['PATH']}"
        heddle.env.pop("HEDDLE_TOOLKIT", None)
        self.write("app.cu", "")
        self.write("value.h", "1")
        self.write("log", "")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def run(self, *flags, **options):
        return self.heddle("run", *flags, "app.cu", cwd=self.folder, **options)

    def compilations(self):
        return (self.folder / "log").read_text().splitlines()


@pytest.fixture
def project(heddle, tmp_path):
    return Project(heddle, tmp_path)


def test_with_the_real_compiler(heddle, tmp_path):
    folder = tmp_path / "my sources #1"
    folder.mkdir()
    (folder / "device only.h").write_text("#define VALUE 1")
    (folder / "app.cu").write_text("""
        #include <cstdio>
        #ifdef __CUDA_ARCH__
        #include "device only.h"
        #endif
        __global__ void show() {
          int unused;
        #ifdef __CUDA_ARCH__
          printf("%d %d %d\\n", VALUE, EXTRA, __CUDA_ARCH__);
        #endif
        }
        int main(int count, char** words) {
          show<<<1, 1>>>();
          cudaDeviceSynchronize();
          std::puts(words[1]);
        }
    """)

    def run():
        result = heddle("run", "-X", "-DEXTRA=5", folder / "app.cu", "--word")
        return result.stdout, "never referenced" in result.stderr

    assert run() == ("1 5 900\n--word\n", True)
    assert run() == ("1 5 900\n--word\n", False)
    (folder / "device only.h").write_text("#define VALUE 2")
    assert run() == ("2 5 900\n--word\n", True)


def test_a_new_header_that_comes_first(heddle, tmp_path):
    (tmp_path / "app.cu").write_text('#include "sub/value.h"\nint main() { return VALUE; }')
    for folder in "last", "first", ".":
        (tmp_path / folder / "sub").mkdir(parents=True)
    for value, folder in enumerate(["last", "first", "."], 1):
        (tmp_path / folder / "sub/value.h").write_text(f"#define VALUE {value}")
        assert heddle("run", "-X-Ifirst", "-X-Ilast", "app.cu", cwd=tmp_path).returncode == value


def test_compiler_errors(heddle, tmp_path):
    (tmp_path / "bad.cu").write_text("#error on purpose")
    result = heddle("run", tmp_path / "bad.cu")
    assert (result.returncode, result.stdout) == (FAILURE, "")
    assert "on purpose" in result.stderr
    assert result.stderr.endswith(f"nvcc could not compile {tmp_path}/bad.cu\n")


def test_the_compiler_keeps_off_stdin_and_stdout(project):
    result = project.run(input="typed")
    assert (result.stdout, result.stderr) == ("1\ntyped", "a remark on stdout \n")


def test_flags(project):
    project.run("-X", "-O3", "--nvcc-flag=-DLIST=[a,b]")
    project.run("-X-arch=sm_80", "-X-G")
    first, second = project.compilations()
    assert first.endswith(" -lineinfo -arch=compute_90 app.cu -O3 -DLIST=[a,b]")
    assert second.endswith(".d app.cu -arch=sm_80 -G")


def test_what_makes_it_compile_again(project):
    def compiles(*flags, **options):
        before = len(project.compilations())
        assert project.run(*flags, **options).returncode == 0
        return len(project.compilations()) > before

    assert compiles()
    assert not compiles("--tier=jit")
    project.write("other.h", "")
    assert not compiles()
    project.write("value.h", "1")
    assert not compiles()
    project.write("value.h", "2")
    assert compiles()
    project.write("app.cu", " ")
    assert compiles()
    assert compiles("-X-O3")
    assert compiles(env={"NVCC_APPEND_FLAGS": "-O3"})
    assert not compiles()
    script(project.nvcc, MOCK_NVCC + "# upgraded")
    assert compiles()
    for text in "old", "new":
        project.write("libextra.a", text)
        assert compiles("-Xlibextra.a")
        assert compiles("-X-L.", "-X-lextra")
    for program in project.heddle.cache.rglob("app"):
        program.unlink()
    assert compiles()
    assert not compiles()


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        (["-L", "lib", "-l", "extra"], {}),
        (["--library-path=lib", "--library=m,extra"], {}),
        (["-Xlinker=-Llib,-l:libextra.a"], {}),
        (["-Xcompiler=-O1 lib/libextra.a"], {}),
        (["-optf=options"], {}),
        (["@options"], {}),
        (["-lextra"], {"LIBRARY_PATH": "lib"}),
        ([], {"NVCC_APPEND_FLAGS": "-Llib -lextra"}),
    ],
)
def test_an_archive_is_followed_however_it_is_named(project, flags, env):
    (project.folder / "lib").mkdir()
    project.write("options", "-Llib -lextra -optf options")
    for text in "old", "old", "new":
        project.write("lib/libextra.a", text)
        assert project.run(*(f"-X{flag}" for flag in flags), env=env).returncode == 0
    assert len(project.compilations()) == 2


def test_an_ending_in_capitals(project):
    for name, ending in ("APP.CXX", ".cxx"), ("app.Cpp", ".cpp"):
        project.write(name, "")
        result = project.heddle("run", name, cwd=project.folder)
        assert_refused(result, FAILURE, f"rename it to end in {ending}")


def test_a_header_that_changes_during_compilation(project):
    assert project.run(env={"MEANWHILE": "sleep 0.1; printf 2 > value.h"}).stdout == "1\n"
    assert project.run().stdout == "2\n"


def test_concurrent_runs(project):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: project.run(), range(6)))
    assert [(result.returncode, result.stdout) for result in results] == [(0, "1\n")] * 6
    assert len(list(project.heddle.cache.rglob("app"))) == 1


def test_an_unusable_cache(project):
    scratch = project.folder / "scratch"
    result = project.run(env={"HEDDLE_CACHE_DIR": project.folder / "app.cu", "TMPDIR": scratch})
    assert (result.returncode, result.stdout) == (0, "1\n")
    assert "without the cache" in result.stderr
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH"])
def test_an_old_nvcc_in_path_is_passed_over(project, variable):
    old = script(project.folder / "old/nvcc", "#!/bin/sh\necho 'release 12.4, V12.4.1'")
    env = {"PATH": f"{old.parent}:/bin", "CUDA_HOME": None, variable: project.nvcc.parents[1]}
    assert project.run(env=env).stdout == "1\n"


def test_what_nvcc_must_not_be_given(project):
    assert_refused(project.run("-X", "other.cu"), FAILURE, "one source file")
    project.write("$(echo).cu", "")
    assert_refused(project.heddle("run", "$(echo).cu", cwd=project.folder), FAILURE, "rename it")
    assert project.compilations() == []
