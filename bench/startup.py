"""What Heddle adds to the time and the memory of a one-kernel program, and to each launch."""

import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import Command, seconds_of, succeed, with_peak_memory

RUNS = 11


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    megabytes: float


def cost(launcher: Command, program: Command, warm: bool = False) -> Cost:
    """The median time of a run, with a warm or an empty cache, and the peak resident memory."""
    times = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as cache:
            if warm:
                succeed([*launcher, *program], {"HEDDLE_CACHE_DIR": cache})
            times.append(seconds_of([*launcher, *program], {"HEDDLE_CACHE_DIR": cache}))
    with tempfile.TemporaryDirectory() as cache:
        _, megabytes = with_peak_memory([*launcher, *program], {"HEDDLE_CACHE_DIR": cache})
    return Cost(1e3 * statistics.median(times), megabytes)


def print_startup(heddle: Path, programs: Path) -> None:
    alone = cost([], [programs / "one_kernel", "no-cuda"])
    print(f"\n{'one-kernel program':24}{'start to end':>14}{'added memory':>16}")
    for tier, cache in (("auto", "cold"), ("jit", "cold"), ("jit", "warm")):
        under = cost([heddle, "run", "--tier", tier], [programs / "one_kernel"], cache == "warm")
        added = under.megabytes - alone.megabytes
        print(f"{f'--tier {tier}, {cache}':24}{under.milliseconds:11.1f} ms{added:13.1f} MB")
    print(f"\na queued empty launch: {succeed([heddle, 'run', programs / 'launches']).strip()} us")
