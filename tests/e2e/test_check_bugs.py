"""Each program in check/bugs has its bug found, and nothing is found once it is fixed.

A comment `// BUG kind` marks the line at fault, and -DFIXED mends it. A file with no mark is a
correct program that a checker could easily take for a wrong one.
"""

import re

import pytest
from check_support import FINDINGS, PROGRAMS, TIERS, build, check, marked_bugs
from harness import find_nvcc
from manual_support import assert_page_reads, quoted
from workspace import ROOT, includes

BUGS = PROGRAMS / "bugs"
SOURCES = sorted(BUGS.glob("*.cu"))
PLANTED = [source for source in SOURCES if marked_bugs(source)]
# Thrust takes longer to compile than all the others together.
APART = {BUGS / "clean-cub-scan-thrust-sort.cu"}
if not find_nvcc():  # Then libcu++ may be missing, and only these are to be skipped.
    APART |= {source for source in SOURCES if "<cuda/atomic>" in includes(source)}


def case_name(source, fixed):
    return ("fixed_" if fixed else "buggy_") + source.stem.replace("-", "_")


@pytest.fixture(scope="module")
def command(nvcc):
    """`command(SOURCE, fixed)` runs one twin. They share a binary, each in a namespace."""
    cases = [(source, False) for source in PLANTED]
    cases += [(source, True) for source in SOURCES if source not in APART]
    headers = sorted({name for source, _ in cases for name in includes(source)} | {"<cstring>"})
    lines = [f"#include {name}" for name in headers]
    for source, fixed in cases:
        lines += ["#define FIXED"] * fixed
        lines += [f"namespace {case_name(source, fixed)} {{", f'#include "{source}"', "}"]
    lines += ["int main(int, char** words) {"]
    for name in (case_name(*case) for case in cases):
        lines += [f'  if (!strcmp(words[1], "{name}")) return {name}::main();']
    binary = build(nvcc, "\n".join([*lines, "  return 2;", "}", ""]))
    return lambda source, fixed: (
        [build(nvcc, source)] if source in APART else [binary, case_name(source, fixed)]
    )


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("source", PLANTED, ids=lambda source: source.stem)
def test_the_bug_is_found(heddle, command, source, tier):
    result = check(heddle, "--tier", tier, *command(source, False))
    found = {
        (error["kind"], place["line"])
        for error in result.errors
        for place in error["locations"]
        if place.get("file") == str(source)
    }
    assert found & set(marked_bugs(source)), result.stderr
    assert result.status == FINDINGS


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_no_false_alarm(heddle, command, source, tier):
    check(heddle, "--tier", tier, *command(source, True)).assert_clean()


def test_the_manual_shows_real_reports(heddle, command):
    def real_report(shown):
        kind, name = shown.groups()
        flags = ["--threads", "1", "--tier", "interpreter", *command(BUGS / name, False)]
        stderr = check(heddle, *flags, cwd=BUGS).stderr
        text = re.search(rf"^error\[{kind}[]/].*\n(.+\n)+", stderr, re.M)[0]
        # Leave out the marks, and all traces of the shared binary.
        text = re.sub(r"(called|,) from [^,\n]*program\.cu:\d+", "", text).replace(" ()\n", "\n")
        text = text.replace(case_name(BUGS / name, False) + "::", "")
        return quoted(re.sub(r" +// BUG \S+", "", text))

    manual = ROOT / "docs/check.md"
    report = r"^    error\[([a-z-]+).*\n +--> (\S+\.cu).*\n(?:    .*\n)*"
    current = re.sub(report, real_report, manual.read_text(), flags=re.M)
    assert_page_reads(manual, current)
    shown = {kind for kind, _ in re.findall(report, current, re.M)}
    assert shown == {kind for source in PLANTED for kind, _ in marked_bugs(source)}
