"""Each package needs only what a minimal Ubuntu 24.04 has, and works where it is installed: outside
the checkout, in a path with spaces, for a user who is not root and whose home is read-only.

pip builds Heddle again, so only `make test-packages` tries the wheel and the git URL.
"""

import json
import re
import signal
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

import package_support
import pytest
from check_support import build
from package_support import PROGRAM, User, dpkg
from staging import elf_files
from workspace import ROOT

# The libraries of Ubuntu 24.04's minimal image that we may need, their packages, and their newest
# symbol versions.
UBUNTU_LIBRARIES = {
    "libc.so.6": "libc6",
    "libgcc_s.so.1": "libgcc-s1",
    "liblz4.so.1": "liblz4-1",
    "libm.so.6": "libc6",
    "libstdc++.so.6": "libstdc++6",
    "libz.so.1": "zlib1g",
    "libzstd.so.1": "libzstd1",
}
UBUNTU_VERSIONS = {"GLIBC": (2, 39), "GLIBCXX": (3, 4, 33), "CXXABI": (1, 3, 15)}


@pytest.fixture(scope="module")
def install(request, heddle_path):
    """`install(KIND)` makes and installs that package, once."""
    done = {}
    with tempfile.TemporaryDirectory(prefix="heddle packages ", dir="/tmp") as folder:
        Path(folder).chmod(0o755)

        def installed(kind):
            if kind in {"wheel", "git"} and not request.config.getoption("--wheels"):
                pytest.skip("`make test-packages` runs it")
            if kind not in done:
                Path(folder, kind).mkdir()  # So a second try fails at once.
                user = User(Path(folder, kind))
                done[kind] = getattr(package_support, kind)(user, heddle_path.parents[1])
            return done[kind]

        yield installed


@pytest.fixture(scope="module", params=["archive", "deb", "wheel", "git"])
def package(request, install):
    return install(request.param)


@pytest.fixture(scope="module")
def program(package):
    user = package.user
    flags = "--compiler=clang", "-lineinfo", "-MD", "-lcuda", "-o", "bump"
    user.output(package.prefix / "bin/heddle-cc", *flags, user.write("bump.cu", PROGRAM))
    return user.work / "bump"


def readelf(option, file):
    return subprocess.check_output(["readelf", "--wide", option, file], text=True)


def test_contents(package):
    for link in package.prefix.rglob("*heddle*"):
        assert link.resolve(strict=True).is_relative_to(package.prefix)
    for name in ("docs/install.md", "examples/saxpy.cu", "README.md"):
        assert (package.documents / name).is_file()
    for pattern in "man/man1/heddle.1*", "bash*/*/heddle", "zsh/*/_heddle", "fish/*/heddle.fish":
        (file,) = (package.prefix / "share").glob(pattern)
        assert file.stat().st_size > 500
    notices = (package.documents / "THIRD-PARTY-NOTICES").read_text()
    for word in ("LLVM", "fmt", "CLI11", "nlohmann", "OpenBLAS", "zydis", "Apache License"):
        assert word in notices


def test_nothing_stands_before_a_toolkit(package):
    for pattern in "cuda.h", "libcuda.so*", "nvidia-smi":
        found = list(package.prefix.rglob(pattern))
        assert found
        assert all(file.is_relative_to(package.home) for file in found)


def test_every_dependency_is_inside_or_in_ubuntu(package):
    files = elf_files(package.home)
    assert package.home / "bin/heddle" in files
    for file in files:
        dynamic = readelf("--dynamic", file)
        entries = ":".join(re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic)).split(":")
        assert all(entry.startswith("$ORIGIN") for entry in entries if entry), file
        folders = [file.parent / entry.replace("$ORIGIN", ".") for entry in entries if entry]
        # `heddle run` puts our own libraries on the search path.
        if file.is_relative_to(package.home / "lib"):
            folders.append(package.home / "lib/heddle")
        for name in re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic):
            inside = any((folder / name).exists() for folder in folders)
            assert inside or name in UBUNTU_LIBRARIES or name.startswith("ld-linux"), (file, name)


def test_symbol_versions_are_ubuntus(package):
    for file in elf_files(package.home):
        needs = re.findall(r"Name: ([A-Z]+)_([\d.]+) ", readelf("--version-info", file))
        for family, version in needs:
            if family in UBUNTU_VERSIONS:
                assert tuple(map(int, version.split("."))) <= UBUNTU_VERSIONS[family], file


def test_files_are_stripped(package):
    for file in elf_files(package.home):
        assert ".symtab" not in readelf("--sections", file), file


def test_it_compiles_with_its_own_headers(package, program):
    assert package.user.output(program) == "64\n"
    dependencies = program.with_suffix(".d").read_text().replace("\\ ", " ")
    assert f"{package.home}/include/cuda_runtime.h" in dependencies


def test_it_links_with_nvcc(package):
    user = package.user
    if not user.has_nvcc:
        pytest.skip("this user has no nvcc")
    flags = "--compiler=nvcc", "-lcuda", "-o", "by nvcc", user.write("bump.cu", PROGRAM)
    user.output(package.home / "bin/heddle-cc", *flags)
    assert user.output("./by nvcc") == "64\n"


def test_run_takes_a_source_and_loads_its_own_libraries(package):
    user, source = package.user, package.documents / "examples/saxpy.cu"
    result = user(package.heddle, "run", "--tier", "jit", source, env={"LD_DEBUG": "files"})
    assert (result.returncode, result.stdout) == (0, "saxpy: all 1000000 results are right\n")
    loaded = {Path(path).resolve() for path in re.findall(r"calling init: (/.*)", result.stderr)}
    assert {package.home / "lib/heddle" / n for n in ("libcuda.so.1", "libheddle-jit.so")} <= loaded
    assert not any(path.is_relative_to(ROOT / "build/lib") for path in loaded)
    assert not list(user.home.iterdir())


def test_check(package, program):
    command = package.heddle, "check", "--tier", "jit", program
    assert package.user.output(*command) == "64\n"
    result = package.user(*command, "wrong")
    assert result.returncode == 66
    assert "bump.cu:3" in result.stderr


def test_profile(package, program):
    user = package.user
    user.output(package.heddle, "profile", "--tier=jit", "--json=p.json", "--html=p.html", program)
    (launch,) = json.loads((user.work / "p.json").read_text())["launches"]
    assert (launch["kernel"], launch["block"]) == ("bump", [64, 1, 1])
    assert "bump" in (user.work / "p.html").read_text()


def test_the_command_inherits_and_passes_on_everything(package):
    def inherited(heddle):
        """The environment, and which signals are blocked and ignored."""
        signals = "env", "--ignore-signal=HUP", "--block-signal=USR1"
        shown = "grep", "-ahE", "^Sig(Blk|Ign)|PATH=", "/proc/self/status", "/proc/self/environ"
        return user.output(*signals, heddle, "run", *shown, env={"A.B": "c", "LANG": "C"})

    user = package.user
    assert "A.B=c" in inherited(package.heddle)
    assert inherited(package.heddle) == inherited(package.home / "bin/heddle")
    assert user(package.heddle, "run", "sh", "-c", "exit 7").returncode == 7
    assert user(package.heddle, "run", "sh", "-c", "kill -PIPE $$").returncode == -signal.SIGPIPE


def test_pytest_finds_the_plug_in_and_the_command(package, program):
    test = package.user.write(
        "test_it.py",
        "import subprocess, heddle\n"
        f"def test_ours(): assert heddle.__file__.startswith('{package.prefix}/')\n"
        "def test_bug(): subprocess.run(['./bump', 'wrong'])\n",
    )
    result = package.user(*package.python, "-Bm", "pytest", "--heddle=check", test)
    assert "FAILED test_it.py::test_bug" in result.stdout, result.stdout + result.stderr
    assert "1 failed, 1 passed" in result.stdout


def test_cmake_finds_it_by_the_path(package, program):
    user = package.user
    user.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(User NONE)\nenable_testing()\n"
        "find_package(Heddle REQUIRED)\ninclude(${Heddle_TOOLCHAIN_FILE})\n"
        'heddle_add_test(NAME bump COMMAND "${CMAKE_SOURCE_DIR}/bump" wrong TOOLS check)\n',
    )
    user.output("cmake", "-S.", "-Bout", env={"PATH": f"{package.prefix}/bin:/usr/bin:/bin"})
    assert "bump.cu:3" in user("ctest", "--test-dir", "out", "--output-on-failure").stdout


def test_its_cublas_finds_its_openblas(package, nvcc):
    if not (package.home / "lib/heddle/libcublas.so").exists():
        pytest.skip("this build has no libraries, as its toolkit lacks their headers")
    program = package.user.give(build(nvcc, ROOT / "tests/e2e/libraries/products.cu", "-lcublas"))
    assert package.user.output(package.heddle, "run", program, "flushingHost") == "65536\n"


def test_names_without_a_version_load_in_a_run(package):
    libraries = package.home / "lib/heddle"
    names = [file.name for file in libraries.glob("*.so") if "heddle" not in file.name]
    assert "libcuda.so" in names
    code = "import ctypes, sys; print(len({ctypes.CDLL(name)._handle for name in sys.argv[1:]}))"
    command = package.heddle, "run", "python3", "-c", code, *names, *map(libraries.joinpath, names)
    assert package.user.output(*command) == f"{len(names)}\n"


def test_cmake_lists_all_that_it_installs(heddle_path, tmp_path):
    build = heddle_path.parents[1]
    command = "cmake", "--install", build, "--prefix", "/a prefix", "--component", "Unspecified"
    subprocess.run(["env", f"DESTDIR={tmp_path}", *command], check=True, capture_output=True)
    files = {f"/{path.relative_to(tmp_path)}" for path in tmp_path.rglob("*") if not path.is_dir()}
    assert "/a prefix/bin/heddle" in files
    assert set((build / "install_manifest_Unspecified.txt").read_text().splitlines()) == files


def test_the_archive_is_small(install):
    assert install("archive").file.stat().st_size < 40_000_000


def test_the_deb_names_what_it_needs(install):
    deb = install("deb")
    depends = deb.user.output("dpkg-deb", "--field", deb.file, "Depends").split(", ")
    assert {each.split()[0] for each in depends} == set(UBUNTU_LIBRARIES.values())
    (glibc,) = re.findall(r"libc6 \(>= 2\.(\d+)", ",".join(depends))
    assert int(glibc) >= 35
    for line in deb.user.output("dpkg-deb", "--contents", deb.file).splitlines():
        assert re.match(r"([-d]rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root ", line)
    assert dpkg(deb.user, "--verify", "heddle") == ""


def test_the_deb_leaves_nothing_behind(install):
    deb = install("deb")
    deb.user.output(*deb.python, "-c", "import heddle")
    assert list(deb.home.rglob("__pycache__"))
    dpkg(deb.user, "--remove", "heddle")
    left = deb.prefix.exists()
    dpkg(deb.user, "--install", deb.file)
    assert not left


def test_the_wheel_claims_no_more_than_is_true(install):
    file = install("wheel").file
    assert re.fullmatch(r"heddle_gpu-[\d.]+-py3-none-linux_x86_64\.whl", file.name)
    assert file.stat().st_size < 40_000_000
    with zipfile.ZipFile(file) as wheel:
        tops = {re.sub(r"-[\d.]+\.", ".", name.split("/")[0]) for name in wheel.namelist()}
    assert tops == {"heddle", "heddle_gpu.data", "heddle_gpu.dist-info"}


def test_the_wheel_installs_into_a_target_folder(install):
    wheel = install("wheel")
    user, target = wheel.user, wheel.user.work / "a target"
    user.output(*wheel.python, "-m", "pip", "install", "--no-index", "--target", target, wheel.file)
    code = "from heddle import _run; print(_run.find_command())"
    found = user.output("python3", "-c", code, env={"PYTHONPATH": target})
    assert found == f"{target}/libexec/heddle/bin/heddle\n"
    assert user.output(target / "bin/heddle", "run", "echo", "ran") == "ran\n"
    (target / "libexec/heddle/bin/heddle").unlink()
    result = user(target / "bin/heddle")
    assert result.returncode == 125
    assert "install heddle-gpu again" in result.stderr


def test_the_wheel_has_the_commands_version(heddle):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert heddle.output("--version") == f"heddle {project['version']}\n"
