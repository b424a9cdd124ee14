#!/usr/bin/env python3
"""Times whole programs in each tier, from an empty cache, and the compiling of their kernels."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from measure import BenchError, Command, seconds_of


def measure(heddle: Path, program: Path, tier: str) -> tuple[float, float, int]:
    """The best of three times from an empty cache and from a full one, and its entries."""
    colds, warms = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            command: Command = [heddle, "run", "--tier", tier, program]
            colds.append(seconds_of(command, {"HEDDLE_CACHE_DIR": cache}))
            entries = sum(path.is_file() for path in Path(cache).glob("*/**/*"))
            warms.append(seconds_of(command, {"HEDDLE_CACHE_DIR": cache}) if entries else colds[-1])
    return min(colds), min(warms), entries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument(
        "--heddle", type=Path, default=Path(__file__).parent.parent / "build/bin/heddle"
    )
    options = parser.parse_args()
    titles = "interpreter", "jit", "auto", "over best", "kernels", "each"
    print(f"{'times in ms':32}", *(f"{title:>11}" for title in titles))
    losses, compiles = [], []
    for program in options.programs:
        try:
            interpreter, jit, auto = (
                measure(options.heddle, program, tier) for tier in ("interpreter", "jit", "auto")
            )
        except (BenchError, OSError) as error:
            sys.exit(f"tiers: {error}")
        cold, warm, kernels = jit
        each = (cold - warm) / max(kernels, 1)
        compiles += [each] * kernels
        losses.append(auto[0] / min(interpreter[0], cold))
        times = (f"{1e3 * seconds:11.0f}" for seconds in (interpreter[0], cold, auto[0]))
        print(f"{program.name[:32]:32}", *times, end=" ")
        print(f"{losses[-1]:10.2f}x {kernels:11} {1e3 * each:11.0f}", flush=True)
    print(f"\nauto takes at most {max(losses):.2f} times as long as the better tier")
    if compiles:
        print(f"the median kernel compiles in {1e3 * statistics.median(compiles):.0f} ms")


if __name__ == "__main__":
    main()
