"""The licences of other people's code in an installed Heddle, from Debian's packages."""

import re
from collections.abc import Iterable
from pathlib import Path

from staging import output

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


def owning_packages(libraries: Iterable[Path]) -> set[str]:
    # Patterns, since dpkg may know a file under /lib or under /usr/lib.
    patterns = [f"*/{library.parent.name}/{library.name}" for library in libraries]
    lines = output("dpkg-query", "--search", *patterns).splitlines() if patterns else []
    return {line.split(":")[0] for line in lines}


def notices(bundled: Iterable[Path]) -> str:
    """Each package's copyright file, then the licence texts that those refer to."""
    packages = sorted({*COMPILED_IN, *owning_packages(bundled)})
    texts = {name: Path(f"/usr/share/doc/{name}/copyright").read_text() for name in packages}
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", "".join(texts.values()))
    texts |= {path: Path(path).read_text() for path in sorted(set(cited)) if Path(path).is_file()}
    sections = (f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}\n" for title, text in texts.items())
    return "Heddle contains code from the packages below.\n\n" + "".join(sections)
