#!/usr/bin/env python3
"""Runs each fuzzer for some minutes of CPU time, on a corpus that is kept from run to run.

`make fuzz` builds them first. It fails if there is a finding, and says where the input is.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# The sources whose quoted words make up each reader's dictionary.
WORDS = {
    "fatbin": ["ptx/assembly.cpp", "ptx/cubin.cpp"],
    "elf": ["ptx/cubin.cpp", "ptx/host_objects.cpp", "loader/runtime_symbols.cpp"],
    "ptx": ["ptx/*.cpp", "isa/**/*.cpp"],
    "model": ["models/*.cpp"],
    "suppressions": ["report/suppressions.cpp", "report/finding_kinds.h"],
    "report": ["report/baseline.cpp", "report/comparison.cpp", "report/place.cpp"],
}
NUMBERS = ["0", "-1", "65536", "2147483648", "4294967295", "4294967296", "1e300", "1<<63"]

# A small input that needs more is a finding. The seconds are the clock's, and allow for load.
LIMITS = ["-max_len=4096", "-timeout=120", "-rss_limit_mb=2048", "-malloc_limit_mb=1100"]


@dataclass
class Totals:
    cpu_seconds: float = 0
    executions: int = 0
    findings: int = 0


def dictionary(reader: str) -> str:
    sources = (file for pattern in WORDS[reader] for file in (ROOT / "src").glob(pattern))
    words = {word for file in sources for word in re.findall(r'"([\w.%:]+)"', file.read_text())}
    return "".join(f'"{word}"\n' for word in [*sorted(words), *NUMBERS])


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def one_round(build: Path, reader: str, seconds: float) -> Totals:
    """Ends at the first finding, or when the fuzzer has had that much CPU time."""
    work = build / "fuzzing"
    corpus, found, log = work / "corpus" / reader, work / "found", work / f"{reader}.log"
    for folder in corpus, found:
        folder.mkdir(parents=True, exist_ok=True)
    words = work / f"{reader}.dict"
    words.write_text(dictionary(reader))
    inputs = [folder for folder in [HERE / "inputs" / reader] if folder.is_dir()]
    command = [build / "bin" / f"fuzz_{reader}", corpus, *inputs, f"-dict={words}", *LIMITS]
    command += [f"-artifact_prefix={found}/{reader}-", "-print_final_stats=1", "-close_fd_mask=2"]
    with log.open("w") as output:
        process = subprocess.Popen(command, stderr=output, cwd=work)
    # It is not reaped until the end, so that its time can still be read.
    ended = os.WEXITED | os.WNOHANG | os.WNOWAIT
    while not os.waitid(os.P_PID, process.pid, ended):
        if cpu_seconds(process.pid) >= seconds:
            os.kill(process.pid, signal.SIGUSR1)  # libFuzzer ends after the input that it is on.
        time.sleep(0.5)
    spent = cpu_seconds(process.pid)
    failed = process.wait() != 0
    executions = re.search(r"executed_units: (\d+)", log.read_text(errors="replace"))
    if failed:
        print(f"{reader} has a finding: see {log}, and the input in {found}", file=sys.stderr)
    return Totals(spent, int(executions[1]) if executions else 0, int(failed))


def fuzz(build: Path, reader: str, minutes: float) -> bool:
    """Adds to the totals that are kept with the corpus, and prints them."""
    this = one_round(build, reader, 60 * minutes)
    kept = build / "fuzzing" / f"{reader}.json"
    before = json.loads(kept.read_text()) if kept.exists() else asdict(Totals())
    total = Totals(**{key: before[key] + value for key, value in asdict(this).items()})
    kept.write_text(json.dumps(asdict(total)))
    for title, totals in (reader, this), ("  in all", total):
        print(
            f"{title:14}{totals.cpu_seconds:7.0f} s of CPU{totals.executions:13,} inputs"
            f"{totals.findings:4} found"
        )
    return this.findings == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=f"of {', '.join(WORDS)}")
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time for each (10)")
    parser.add_argument("--jobs", type=int, default=1, help="how many to run at once")
    parser.add_argument("--build", type=Path, default=ROOT / "build-fuzz")
    options = parser.parse_args()
    if unknown := set(options.readers) - set(WORDS):
        parser.error(f"there is no reader {unknown.pop()}; there are {', '.join(WORDS)}")
    build = options.build.resolve()
    subprocess.run([build / "bin/fuzz_seeds", build / "fuzzing/corpus"], check=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = pool.map(lambda each: fuzz(build, each, options.minutes), options.readers or WORDS)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
