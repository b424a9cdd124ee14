"""`heddle check --gpu` on the order among streams and the host."""

import signal

import pytest
from check_support import FINDINGS, PROGRAMS, assert_silent, lines_of, marked_line
from gpu_support import has_protection_keys
from test_check_streams import BETWEEN, HOST, KERNELS, RACES, STREAMS

RECORDS = PROGRAMS / "stream_records.cu"
ONLY = ("--only", "memory,race")

# A wait on a word or a host function might order these.
UNFOLLOWED = {"consumerRunsFirst", "waitValue", "hostFunction"}
# These touch what is not watched, or a page that an earlier touch has opened.
UNSEEN = {
    *("otherContext", "managedVariable", "sharedPage", "downloadedWord", "libraryCopy"),
    "systemCall",
}
MANAGED = {"readAfterEnd", "readBeforeStart", "throughPointer"}

OWN_RACES = {
    "updateAfterCopy": (BETWEEN, "save", "twice"),
    "streamMadeAfterKernel": (BETWEEN, *KERNELS),
    "streamMadeAfterCopy": (BETWEEN, "upload", "consume"),
    "afterTagsWrap": (BETWEEN, *KERNELS),
    "beforeTagsWrap": (BETWEEN, *KERNELS),
    "kernelInBox": (BETWEEN, "poke", "box"),
    "boxes": (BETWEEN, "box", "rows"),
    "refilledEarly": (HOST, "stage", "refill"),
    "readEarly": (HOST, "download", "readEarly"),
    "pinnedResultReadEarly": (HOST, "produce", "pinnedResult"),
}
ALL_RACES = {case: (STREAMS, *race) for case, race in RACES.items()} | {
    case: (RECORDS, *race) for case, race in OWN_RACES.items()
}


def run(gpu, source, *arguments):
    # Some cases hold a stream back, and would hang if the driver had yet to load their kernels.
    eagerly = {"CUDA_MODULE_LOADING": "EAGER"}
    return gpu.check(gpu.build(source, "-lcuda"), *arguments, env=eagerly)


def notices_of(checked):
    return [notice for notice in checked.report["notices"] if "protection keys" not in notice]


@pytest.mark.parametrize("case", [case for case in ALL_RACES if case not in UNFOLLOWED | UNSEEN])
def test_race(gpu, case):
    source, rule, *marks = ALL_RACES[case]
    checked = run(gpu, source, case)
    if case in MANAGED and not has_protection_keys():
        assert any("protection keys" in notice for notice in checked.report["notices"])
        return
    finding = checked.only("use-after-free" if rule == "unordered-free" else "race-stream")
    assert (finding["rule"], checked.status, checked.report["exit_status"]) == (rule, FINDINGS, 0)
    assert lines_of(finding) == [marked_line(source, mark) for mark in marks]


@pytest.mark.parametrize("case", ALL_RACES)
def test_twin(gpu, case):
    checked = run(gpu, ALL_RACES[case][0], case, "fixed")
    assert_silent(checked)
    assert notices_of(checked) == []


@pytest.mark.parametrize(
    ("source", "case"),
    [
        (STREAMS, "alternateBytes"),
        (STREAMS, "atomicsInTwoStreams"),
        (STREAMS, "kernelsPassFlag"),
        (STREAMS, "stringBeside"),
        (STREAMS, "hostPolls"),
        (STREAMS, "kernelPolls"),
        (STREAMS, "flagCoversEarlierWork"),
        (STREAMS, "copySetsFlag"),
        (STREAMS, "hostFunctionSignals"),
        (STREAMS, "hostFunctionWaits"),
        (STREAMS, "attached"),
        (STREAMS, "heapInTwoStreams"),
        (STREAMS, "forked"),
        (STREAMS, "busyBeside"),
        (RECORDS, "sameTagAgain"),
        (RECORDS, "halvesInTwoStreams"),
        (RECORDS, "threadsShareStream"),
        (RECORDS, "readsFileBesideKernel"),
        (RECORDS, "copiesBesideKernel"),
    ],
    ids=lambda value: getattr(value, "stem", value),
)
def test_correct(gpu, source, case):
    if gpu.real and case == "forked":
        pytest.skip("NVIDIA's driver gives a child no managed memory")
    assert_silent(run(gpu, source, case))


def test_finding_names_streams_allocation_and_fix(gpu):
    finding = run(gpu, STREAMS, "copyBack").only("race-stream")
    assert "`produce` in non-blocking stream 1" in finding["message"]
    related = set(lines_of(finding, "related"))
    assert {marked_line(STREAMS, "a"), marked_line(STREAMS, "data")} < related
    assert "cudaStreamSynchronize on non-blocking stream 1" in finding["help"]


def test_finding_names_the_byte(gpu):
    for case, byte in [("kernelInBox", 94), ("boxes", 14)]:
        assert f"byte {byte} of" in run(gpu, RECORDS, case).only("race-stream")["notes"][0]


def test_reading_after_a_fault_is_no_race(gpu):
    checked = run(gpu, STREAMS, "faultEndsTheOrder")
    assert [finding for finding in checked.findings if finding["kind"] == "race-stream"] == []
    assert checked.report["exit_status"] == 0


def test_a_crash_is_still_a_crash(gpu):
    checked = run(gpu, RECORDS, "crashesBesideWatch")
    assert checked.report["signal"] == signal.SIGSEGV


def test_says_what_it_left_out(gpu):
    for case, words in [("halvesInTwoStreams", "forgotten"), ("busyHost", "no longer watched")]:
        checked = run(gpu, RECORDS, case)
        assert_silent(checked)
        assert [words in notice for notice in notices_of(checked)] == [True]


@pytest.mark.parametrize(("only", "case"), [("memory", "copyBack"), ("race", "unorderedFree")])
def test_only(gpu, only, case):
    assert_silent(gpu.check("--only", only, gpu.build(STREAMS, "-lcuda"), case))
