"""The last step of `cmake --install`: makes an installed Heddle run from any folder of a bare
Ubuntu 24.04, and prints the files that this adds.

    relocate.py BUILD-FOLDER PREFIX
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from notices import notices
from staging import HOME, NOTICES, elf_files, explained, output

# What Ubuntu cannot be without, since apt itself needs it. All else travels with us.
SYSTEM_LIBRARIES = re.compile(
    r"ld-linux.*|lib(c|dl|gcc_s|lz4|m|pthread|rt|stdc\+\+|z|zstd)\.so\..*"
)

# Apart from our own libraries, which `heddle run` puts on its programs' search path.
SUPPORT_FOLDER = "lib/heddle/support"


def foreign_libraries(build: Path) -> dict[str, Path]:
    """The libraries that the built files load and that are neither ours nor Ubuntu's, by name."""
    own = {path.name for path in (build / "lib/heddle").iterdir()}
    found = {}
    for built in build / "bin/heddle", *elf_files(build / "lib/heddle"):
        listing = output("ldd", built)
        for name, path in re.findall(r"(\S+) => (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
            if name not in own and not SYSTEM_LIBRARIES.fullmatch(name):
                if path == "not found":
                    sys.exit(f"relocate: {built} needs {name}, which is not installed")
                found[name] = Path(path).resolve()
    return found


def relocate(file: Path, support: Path) -> None:
    """Strips `file`, and makes it look for libraries only relative to itself."""
    output("strip", "--strip-unneeded", file)
    old = output("patchelf", "--print-rpath", file).strip()
    folders = [folder for folder in old.split(":") if folder.startswith("$ORIGIN")]
    needed = output("patchelf", "--print-needed", file).split()
    if any((support / name).exists() for name in needed):
        folders.append(f"$ORIGIN/{os.path.relpath(support, file.parent)}")
    if folders:
        output("patchelf", "--set-rpath", ":".join(dict.fromkeys(folders)), file)
    elif old:
        output("patchelf", "--remove-rpath", file)


def main() -> None:
    build, prefix = map(Path, sys.argv[1:])
    libraries = foreign_libraries(build)
    support = prefix / HOME / SUPPORT_FOLDER
    support.mkdir(exist_ok=True)
    for name, path in libraries.items():
        (support / name).unlink(missing_ok=True)  # A running program may have the old one mapped.
        shutil.copy(path, support / name)
        print((support / name).relative_to(prefix))
    for file in elf_files(prefix / HOME):
        relocate(file, support)

    try:
        text = notices(libraries.values())
    except (OSError, subprocess.CalledProcessError) as error:
        print(
            f"relocate: warning: {error}\nThe notices of other people's code come from Debian's or "
            "Ubuntu's packages. This installation lacks them, so do not pass it on.",
            file=sys.stderr,
        )
        return
    (prefix / NOTICES).write_text(text)
    print(NOTICES)


if __name__ == "__main__":
    with explained():
        main()
