#!/usr/bin/env python3
"""Times CUDA workloads under Heddle against their OpenCL and OpenMP versions, on this CPU."""

import argparse
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from chart import chart
from measure import IDIOMS, WORKLOADS, BenchError, Result, succeed
from runtimes import Runtimes, find_runtimes
from scaling import print_cores, print_growth
from startup import print_startup

EVERYTHING = WORKLOADS + IDIOMS
WIDTH = 12
# Their peers are not parallel.
ONE_CORE = {"cub_scan", "cub_sort"}


@dataclass(frozen=True)
class Benchmark:
    build: Path
    runtimes: Runtimes
    tier: str
    arguments: list[str]

    def seconds(self, workload: str) -> dict[str, float]:
        """The time of each version of a workload, once their checksums agree."""
        stem = self.build / "bench" / workload
        peer = "peer" if workload in IDIOMS else "openmp"
        outputs = {peer: succeed([f"{stem}-{peer}", *self.arguments])}
        for name, env in self.runtimes.items() if workload in WORKLOADS else ():
            outputs[name] = succeed([f"{stem}-opencl", *self.arguments], env)
        launcher = [str(self.build / "bin/heddle"), "run", "--tier", self.tier]
        launcher += ["--threads", "1"] * (workload in ONE_CORE)
        outputs["heddle"] = succeed([*launcher, f"{stem}-cuda", *self.arguments])

        results = {name: Result.parse(output) for name, output in outputs.items()}
        reference = results[peer]
        for name, result in results.items():
            if not result.agrees_with(reference):
                raise BenchError(
                    f"{name}'s checksum is {result.checksum}, not {reference.checksum}"
                )
        return {name: result.seconds for name, result in results.items()}

    def print_table(
        self, workloads: list[str], peers: dict[str, list[str]], picture: Path | None = None
    ) -> bool:
        """Prints times, and Heddle's speed over each group's best. False if a workload failed."""
        if not workloads:
            return True
        versions = [*(name for names in peers.values() for name in names), "heddle"]
        print()
        print_row("workload", [*versions, *peers])
        ratios: list[list[float]] = []
        for workload in workloads:
            try:
                seconds = self.seconds(workload)
            except (BenchError, OSError) as error:
                print(f"{workload}: FAILED: {error}", flush=True)
                continue
            best = (min(seconds[name] for name in names) for names in peers.values())
            ratios.append([time / seconds["heddle"] for time in best])
            times = [f"{1e3 * seconds[name]:.1f} ms" for name in versions]
            print_row(workload, times + [f"{ratio:.2f}x" for ratio in ratios[-1]])
        if len(ratios) < len(workloads):
            return False
        means = [f"{statistics.geometric_mean(c):.2f}x" for c in zip(*ratios, strict=True)]
        print_row("geometric mean", [""] * len(versions) + means)
        if picture:
            picture.write_text(chart(list(peers), dict(zip(workloads, ratios, strict=True))))
        return True


def print_row(title: str, cells: list[str]) -> None:
    print(f"{title:14}", *(f"{cell:>{WIDTH}}" for cell in cells), flush=True)


def describe_cpu() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"default: {', '.join(EVERYTHING)}")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument(
        "--opencl",
        action="append",
        default=[],
        type=Path,
        metavar="PREFIX",
        help="a conda prefix that holds an OpenCL runtime; may be repeated",
    )
    parser.add_argument("--tier", default="auto", choices=["auto", "interpreter", "jit"])
    parser.add_argument("--small", action="store_true", help="1/64 of the work, timed once")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the first table")
    options = parser.parse_args()
    if unknown := [name for name in options.workloads if name not in EVERYTHING]:
        parser.error(f"no workload is called {unknown[0]}; choose from {', '.join(EVERYTHING)}")

    build = options.build.resolve()
    try:
        runtimes = find_runtimes(options.opencl, build / "opencl")
        subprocess.run(["cmake", "--build", build, "--target", "bench"], check=True)
        print(f"\nOn {describe_cpu()}. A ratio above 1 means that Heddle is faster.")
        benchmark = Benchmark(build, runtimes, options.tier, ["small"] if options.small else [])
        chosen = options.workloads or EVERYTHING
        peers = {"vs OpenMP": ["openmp"]} | ({"vs OpenCL": list(runtimes)} if runtimes else {})
        right = benchmark.print_table(
            [name for name in chosen if name in WORKLOADS], peers, options.chart
        )
        right &= benchmark.print_table(
            [name for name in chosen if name in IDIOMS], {"vs peer": ["peer"]}
        )
        brief = options.small or options.workloads
        for section in [print_startup] if brief else [print_startup, print_cores, print_growth]:
            section(build / "bin/heddle", build / "bench")
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
