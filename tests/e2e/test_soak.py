"""What a process holds stays level while threads, streams, memory and modules come and go.

`make soak` sets HEDDLE_TEST_SOAK, for a million launches under each tool.
"""

import os

import pytest
from run_support import PROGRAMS

IS_WHOLE = bool(os.environ.get("HEDDLE_TEST_SOAK"))
# Phases, each thread's rounds in a phase, and the launches in a round.
SHAPE = (25, 50, 100) if IS_WHOLE else (8, 25, 10)

# Streams' threads end in their own time, and spare ones stay. So these can differ at any moment.
SLACK = {"heap_kib": 512, "resident_kib": 3072, "mappings": 40, "threads": 16, "files": 2}


def growth(heddle, nvcc, verb, shape):
    """For each figure, the least in the run's last quarter less the most in an earlier one."""
    program = nvcc(PROGRAMS / "soak.cu", "-std=c++17", "-arch=sm_90", "-O1", "-lcuda")
    output = heddle.output(verb, "--threads=2", program, *shape, timeout=3600)
    print(output)
    rows = [line.split() for line in output.splitlines()]
    assert len(rows) == shape[0]
    assert list(heddle.cache.glob("code/*")), "nothing was compiled"
    quarter = len(rows) // 4
    # The checker's memory of what was freed is full only later.
    start = 2 * quarter if verb == "check" else quarter
    figures = {name: [int(row[row.index(name) + 1]) for row in rows] for name in SLACK}
    return {
        name: min(values[-quarter:]) - max(values[start : start + quarter])
        for name, values in figures.items()
    }


@pytest.mark.parametrize("verb", ["run", "check", "profile"])
def test_memory_stays_level(heddle, nvcc, verb):
    slack = dict(SLACK)
    if verb == "check" and not IS_WHOLE:
        slack |= {"heap_kib": 2048, "resident_kib": 6144}  # It is still filling that memory.
    if verb == "profile" and IS_WHOLE:
        slack["mappings"] += 100  # One for each mebibyte of its log.
    grown = growth(heddle, nvcc, verb, SHAPE)
    assert {name: grown[name] for name in slack if grown[name] > slack[name]} == {}
