"""How Heddle's time changes with more cores, and its time and memory with more work."""

import os
from pathlib import Path

from measure import Command, Result, succeed, with_peak_memory

COMPUTE_BOUND = ["blackscholes", "convolve", "mandelbrot", "matmul", "nbody"]
GROWING = ["blocks", "loops", "sort", "allocations"]


def speed_up(command: Command, variable: str, cores: int) -> float:
    one, many = (
        min(Result.parse(succeed(command, {variable: str(count)})).seconds for _ in range(3))
        for count in (1, cores)
    )
    return one / many


def print_cores(heddle: Path, programs: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"\n{f'{cores} cores over one':24}{'openmp':>14}{'heddle':>16}")
    for workload in COMPUTE_BOUND:
        peer = speed_up([programs / f"{workload}-openmp"], "OMP_NUM_THREADS", cores)
        ours = speed_up([heddle, "run", programs / f"{workload}-cuda"], "HEDDLE_THREADS", cores)
        print(f"{workload:24}{peer:13.1f}x{ours:15.1f}x", flush=True)


def print_growth(heddle: Path, programs: Path) -> None:
    print(f"\n{'ten times the work':24}{'time':>14}{'peak memory':>16}")
    for workload in GROWING:
        less, more = (
            with_peak_memory([heddle, "run", programs / "growth", workload, scale])
            for scale in ("1", "10")
        )
        time, memory = float(more[0]) / float(less[0]), more[1] / less[1]
        print(f"{workload:24}{time:13.1f}x{memory:15.1f}x", flush=True)
