#!/usr/bin/env python3
"""Packs a built Heddle into a package for Debian and Ubuntu."""

import hashlib
import os
import re
import tempfile
from pathlib import Path

from staging import (
    DOCUMENTS,
    HOME,
    deliver,
    elf_files,
    explained,
    make_readable,
    output,
    parse_options,
    stage,
)

# No symbol shows it, but an older dynamic linker does not tell the loader all that it relies on.
OLDEST_GLIBC = "2.35"

CONTROL = """\
Package: heddle
Version: {version}
Architecture: {architecture}
Maintainer: The Heddle authors
Installed-Size: {kibibytes}
Depends: {depends}
Recommends: clang-19, libdw1 | libdw1t64
Suggests: python3-numpy, python3-pytest
Section: devel
Priority: optional
Description: CUDA GPU made of software
 Heddle runs CUDA programs on the CPU, finds their memory, race and barrier
 bugs by source line, and says how fast a GPU would run them.
"""

PRERM = f"""\
#!/bin/sh
# Python leaves these when root uses Heddle, and they would keep their folders from being removed.
set -e
home="${{DPKG_ROOT:-}}/usr/{HOME}"
[ ! -d "$home" ] || find "$home" -name __pycache__ -prune -exec rm -r {{}} +
"""


def follow_debian(usr: Path, version: str) -> None:
    """Puts things where Debian's zsh, Python and `man`, and its users, look for them."""
    (usr / "share/zsh/site-functions").rename(usr / "share/zsh/vendor-completions")
    output("gzip", "-9n", usr / "share/man/man1/heddle.1")
    (usr / DOCUMENTS / "LICENSE").rename(usr / DOCUMENTS / "copyright")
    (usr / DOCUMENTS / "LICENSE").symlink_to("copyright")  # The README links to it.
    site, python = usr / "lib/python3/dist-packages", usr / HOME / "lib/heddle/python"
    site.mkdir(parents=True)
    links = {"heddle": "heddle", f"heddle_gpu-{version}.dist-info": "heddle_gpu.dist-info"}
    for name, target in links.items():
        (site / name).symlink_to(os.path.relpath(python / target, site))


def dependencies(root: Path) -> str:
    """The packages of the system's libraries, at the oldest versions that have our symbols."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "debian").mkdir()
        Path(folder, "debian/control").write_text("Source: heddle\n")
        home = root / "usr" / HOME
        flags = "-O", f"-S{root}", f"-l{home}/lib/heddle"
        answer = output("dpkg-shlibdeps", *flags, *elf_files(home), folder=Path(folder))

    def raised(match: re.Match[str]) -> str:
        return max(match[0], OLDEST_GLIBC, key=lambda text: tuple(map(int, text.split("."))))

    return re.sub(r"(?<=libc6 \(>= )[\d.]+", raised, answer.strip().removeprefix("shlibs:Depends="))


def describe(root: Path, version: str, architecture: str) -> None:
    files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    control = root / "DEBIAN"
    control.mkdir()  # By which dpkg-shlibdeps knows the package's own libraries.
    (control / "control").write_text(
        CONTROL.format(
            version=version,
            architecture=architecture,
            kibibytes=sum(file.stat().st_size // 1024 + 1 for file in files),
            depends=dependencies(root),
        )
    )
    with (control / "md5sums").open("w") as sums:
        for file in files:
            digest = hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()
            sums.write(f"{digest}  {file.relative_to(root)}\n")
    (control / "prerm").write_text(PRERM)
    (control / "prerm").chmod(0o755)


def main() -> None:
    options = parse_options(__doc__, "heddle_VERSION_ARCHITECTURE.deb")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "root")
        stage(options.build, root / "usr")
        version = output(options.build / "bin/heddle", "--version").split()[-1]
        architecture = output("dpkg", "--print-architecture").strip()
        follow_debian(root / "usr", version)
        describe(root, version, architecture)
        make_readable(root)
        packed = Path(folder, f"heddle_{version}_{architecture}.deb")
        output("dpkg-deb", "--build", "--root-owner-group", "-Zzstd", "-z9", root, packed)
        deliver(packed, options.output or options.build / packed.name)


if __name__ == "__main__":
    with explained():
        main()
