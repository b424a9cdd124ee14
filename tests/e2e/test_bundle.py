"""The bundle is small, needs only what a minimal Ubuntu 24.04 has, and runs from any folder."""

import re
import subprocess
import sys

import pytest
from bundle import elf_files
from check_support import build
from harness import Heddle
from workspace import ROOT

# The libraries of Ubuntu 24.04's minimal image that we may need, and their newest symbol versions.
UBUNTU_LIBRARIES = {
    "libc.so.6",
    "libgcc_s.so.1",
    "liblz4.so.1",
    "libm.so.6",
    "libstdc++.so.6",
    "libz.so.1",
    "libzstd.so.1",
}
UBUNTU_VERSIONS = {"GLIBC": (2, 39), "GLIBCXX": (3, 4, 33), "CXXABI": (1, 3, 15)}


@pytest.fixture(scope="module")
def archive(heddle_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "bundle.tar.gz"
    script = [sys.executable, ROOT / "scripts/bundle.py"]
    subprocess.run([*script, "--build", heddle_path.parents[1], "--output", path], check=True)
    return path


@pytest.fixture(scope="module")
def bundle(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    return folder / "heddle"


def readelf(option, file):
    return subprocess.check_output(["readelf", "--wide", option, file], text=True)


def test_size(archive):
    assert archive.stat().st_size < 40_000_000


def test_contents(bundle):
    for name in ("lib/heddle/libcuda.so.1", "lib/heddle/libcudart.so.13", "docs/building.md"):
        assert (bundle / name).is_file()
    for link in bundle.rglob("*"):
        assert link.resolve(strict=True).is_relative_to(bundle)
    notices = (bundle / "THIRD-PARTY-NOTICES").read_text()
    for word in ("LLVM", "fmt", "CLI11", "nlohmann", "Apache License"):
        assert word in notices


def test_every_dependency_is_inside_or_in_ubuntu(bundle):
    files = elf_files(bundle)
    assert bundle / "bin/heddle" in files
    for file in files:
        dynamic = readelf("--dynamic", file)
        entries = ":".join(re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic)).split(":")
        assert all(entry.startswith("$ORIGIN") for entry in entries if entry), file
        folders = [file.parent / entry.replace("$ORIGIN", ".") for entry in entries if entry]
        # `heddle run` puts our own libraries on the search path.
        if file.is_relative_to(bundle / "lib"):
            folders.append(bundle / "lib/heddle")
        for name in re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic):
            inside = any((folder / name).exists() for folder in folders)
            assert inside or name in UBUNTU_LIBRARIES or name.startswith("ld-linux"), (file, name)


def test_symbol_versions_are_ubuntus(bundle):
    for file in elf_files(bundle):
        needs = re.findall(r"Name: ([A-Z]+)_([\d.]+) ", readelf("--version-info", file))
        for family, version in needs:
            if family in UBUNTU_VERSIONS:
                assert tuple(map(int, version.split("."))) <= UBUNTU_VERSIONS[family], file


def test_files_are_stripped(bundle):
    for file in elf_files(bundle):
        assert ".symtab" not in readelf("--sections", file), file


def test_runs_an_example_with_its_own_libraries(bundle, heddle_path, tmp_path):
    heddle = Heddle(bundle / "bin/heddle", tmp_path)
    source = bundle / "examples/saxpy.cu"
    result = heddle("run", "--tier", "jit", source, env={"LD_DEBUG": "files"}, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "saxpy: all 1000000 results are right\n")
    loaded = re.findall(r"calling init: (.*)", result.stderr)
    assert any(path.startswith(f"{bundle}/") and "libcuda.so" in path for path in loaded)
    assert not any(path.startswith(f"{heddle_path.parents[1]}/lib/") for path in loaded)


def test_it_compiles_with_its_own_headers(bundle, tmp_path):
    heddle = Heddle(bundle / "bin/heddle-cc", tmp_path)
    output = heddle.output(
        "--compiler=clang", "-run", "-MD", bundle / "examples/saxpy.cu", cwd=tmp_path
    )
    assert output == "saxpy: all 1000000 results are right\n"
    assert f"{bundle}/include/cuda_runtime.h" in (tmp_path / "a.d").read_text()


def test_its_python_package_and_plug_in_are_found(bundle, tmp_path):
    heddle = Heddle(bundle / "bin/heddle", tmp_path)
    (tmp_path / "test_it.py").write_text(
        f"import heddle\ndef test(): assert heddle.__file__.startswith('{bundle}/')"
    )
    heddle.output("run", sys.executable, "-Bm", "pytest", "--heddle=check", cwd=tmp_path)


def test_its_cublas_finds_its_openblas(bundle, nvcc, tmp_path):
    if not (bundle / "lib/heddle/libcublas.so").exists():
        pytest.skip("this build has no libraries, as its toolkit lacks their headers")
    heddle = Heddle(bundle / "bin/heddle", tmp_path)
    program = build(nvcc, ROOT / "tests/e2e/libraries/products.cu", "-lcublas")
    assert heddle.output("run", program, "flushingHost") == "65536\n"
