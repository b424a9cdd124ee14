#!/usr/bin/env python3
"""Packs a built Heddle into one archive that runs from any folder of a bare Ubuntu 24.04."""

import tarfile
import tempfile
from pathlib import Path

from staging import DOCUMENTS, HOME, deliver, explained, fail, make_readable, parse_options, stage

# gzip, because a minimal Ubuntu has no xz or zstd program to unpack with.
NAME = "heddle-bundle.tar.gz"
SIZE_LIMIT = 40_000_000


def flatten(prefix: Path) -> Path:
    """The archive shares its folder with nothing, so all that is tucked away comes to the top."""
    top, documents = prefix / HOME, prefix / DOCUMENTS
    for path in list(documents.iterdir()):
        path.rename(top / path.name)
    documents.rmdir()
    documents.parent.rmdir()
    (prefix / "share").rename(top / "share")
    return top


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main() -> None:
    options = parse_options(__doc__, NAME)
    with tempfile.TemporaryDirectory() as folder:
        prefix, packed = Path(folder, "prefix"), Path(folder, NAME)
        stage(options.build, prefix)
        top = flatten(prefix)
        make_readable(top)
        with tarfile.open(packed, "w:gz", compresslevel=6) as tar:
            tar.add(top, "heddle", filter=anonymous)
        if (size := packed.stat().st_size) >= SIZE_LIMIT:
            fail(f"{size / 1e6:.1f} MB is over the limit of {SIZE_LIMIT / 1e6:.0f} MB")
        deliver(packed, options.output or options.build / NAME)


if __name__ == "__main__":
    with explained():
        main()
