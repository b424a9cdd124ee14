#!/usr/bin/env python3
"""Packs a built Heddle into one archive that runs from any folder of a bare Ubuntu 24.04."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from workspace import ROOT

SIZE_LIMIT = 40_000_000

# What Ubuntu cannot be without, since apt itself needs it. All else travels with us.
SYSTEM_LIBRARIES = re.compile(
    r"ld-linux.*|lib(c|dl|gcc_s|lz4|m|pthread|rt|stdc\+\+|z|zstd)\.so\..*"
)

# Apart from our own libraries, which `heddle run` puts on its programs' search path.
SUPPORT_FOLDER = "lib/heddle/support"

# The packages whose code is compiled into our files.
COMPILED_IN = (
    "gemmi-dev",
    "libcli11-dev",
    "libfmt-dev",
    "liblapacke-dev",
    "libopenblas-dev",
    "llvm-19-dev",
    "nlohmann-json3-dev",
    "python3-scipy",
)


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def elf_files(folder: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(filter(is_elf, files))


def foreign_libraries(built: Path, own: set[str]) -> dict[str, Path]:
    """The libraries that `built` loads and that are neither ours nor Ubuntu's, by name."""
    found = {}
    for name, path in re.findall(r"(\S+) => (.*?)(?: \(0x\w+\))?$", output("ldd", built), re.M):
        if name not in own and not SYSTEM_LIBRARIES.fullmatch(name):
            if path == "not found":
                sys.exit(f"bundle: {built} needs {name}, which is not installed")
            found[name] = Path(path).resolve()
    return found


def relocate(file: Path, support: Path) -> None:
    """Strips `file`, and makes it look for libraries only relative to itself."""
    output("strip", "--strip-unneeded", file)
    old = output("patchelf", "--print-rpath", file).strip()
    folders = [folder for folder in old.split(":") if folder.startswith("$ORIGIN")]
    if any(
        (support / name).exists() for name in output("patchelf", "--print-needed", file).split()
    ):
        folders.append(f"$ORIGIN/{os.path.relpath(support, file.parent)}")
    if folders:
        output("patchelf", "--set-rpath", ":".join(folders), file)
    elif old:
        output("patchelf", "--remove-rpath", file)


def owning_package(library: Path) -> str:
    # A pattern, since dpkg may know the file under /lib or under /usr/lib.
    return output("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(":")[0]


def notices(packages: set[str]) -> str:
    """Each package's copyright file, then the licence texts that those refer to."""
    texts = {
        name: Path(f"/usr/share/doc/{name}/copyright").read_text() for name in sorted(packages)
    }
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", "".join(texts.values()))
    texts |= {path: Path(path).read_text() for path in sorted(set(cited)) if Path(path).is_file()}
    sections = (f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}\n" for title, text in texts.items())
    return "Heddle contains code from the packages below.\n\n" + "".join(sections)


def lay_out(build: Path, top: Path) -> None:
    (top / "bin").mkdir(parents=True)
    shutil.copy(build / "bin/heddle", top / "bin")
    (top / "bin/heddle-cc").symlink_to("heddle")
    bytecode = shutil.ignore_patterns("__pycache__")
    shutil.copytree(build / "lib/heddle", top / "lib/heddle", symlinks=True, ignore=bytecode)
    for folder in ("docs", "examples", "include"):
        shutil.copytree(ROOT / folder, top / folder, ignore=bytecode)
    for name in ("LICENSE", "README.md"):
        shutil.copy(ROOT / name, top)

    own = {path.name for path in (top / "lib").rglob("*")}
    libraries: dict[str, Path] = {}
    for file in elf_files(top):
        libraries |= foreign_libraries(build / file.relative_to(top), own)
    support = top / SUPPORT_FOLDER
    support.mkdir()
    for name, path in libraries.items():
        shutil.copy(path, support / name)
    for file in elf_files(top):
        relocate(file, support)
    packages = {*COMPILED_IN, *map(owning_package, libraries.values())}
    (top / "THIRD-PARTY-NOTICES").write_text(notices(packages))


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--output", type=Path, help="default: heddle-bundle.tar.gz in that folder")
    options = parser.parse_args()
    # gzip, because a minimal Ubuntu has no xz or zstd program to unpack with.
    archive = options.output or options.build / "heddle-bundle.tar.gz"
    if not (options.build / "bin/heddle").exists():
        sys.exit(f"bundle: there is no bin/heddle in {options.build}; run `make` first")

    with tempfile.TemporaryDirectory() as folder:
        top, packed = Path(folder, "heddle"), Path(folder, "heddle.tar.gz")
        try:
            lay_out(options.build.resolve(), top)
        except subprocess.CalledProcessError as error:
            sys.exit(f"bundle: {error}\n{error.stderr}")
        except OSError as error:
            sys.exit(f"bundle: {error}; bundles are made on Debian or Ubuntu, after `make setup`")
        with tarfile.open(packed, "w:gz", compresslevel=6) as tar:
            tar.add(top, top.name, filter=anonymous)
        size = packed.stat().st_size
        if size >= SIZE_LIMIT:
            sys.exit(f"bundle: {size / 1e6:.1f} MB is over the limit of {SIZE_LIMIT / 1e6:.0f} MB")
        shutil.move(packed, archive)
    print(f"{archive}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
