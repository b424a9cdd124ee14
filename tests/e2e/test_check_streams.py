"""`heddle check` on the order among streams and the host, and on errors that go unnoticed."""

import pytest
from check_support import FINDINGS, PROGRAMS, assert_silent, build, check, lines_of, marked_line

STREAMS, ERRORS = PROGRAMS / "streams.cu", PROGRAMS / "errors.cu"
KERNELS = ("produce", "consume")
BETWEEN, HOST = "between-streams", "host-and-device"

# The rule, and the marks of the two places.
RACES = {
    "eventWait": (BETWEEN, *KERNELS),
    "consumerRunsFirst": (BETWEEN, *KERNELS),
    "eventRecordedTooSoon": (BETWEEN, *KERNELS),
    "query": (BETWEEN, *KERNELS),
    "legacyBetween": (BETWEEN, *KERNELS),
    "perThread": (BETWEEN, *KERNELS),
    "destroyedStream": (BETWEEN, *KERNELS),
    "freeWaits": (BETWEEN, *KERNELS),
    "otherThreadWaits": (BETWEEN, *KERNELS),
    "waitValue": (BETWEEN, "consume", "produce"),
    "graphEdge": (BETWEEN, *KERNELS),
    "graphRecordsEvent": (BETWEEN, *KERNELS),
    "interprocessEvent": (BETWEEN, *KERNELS),
    "otherContext": (BETWEEN, *KERNELS),
    "copyBack": (BETWEEN, "produce", "copyBack"),
    "memsetReturnsEarly": (BETWEEN, "memset", "produce"),
    "pageableUpload": (BETWEEN, "upload", "consume"),
    "columns": (BETWEEN, "left", "right"),
    "unorderedFree": ("unordered-free", "produce", "freeAsync"),
    "freeOfPoolMemory": ("unordered-free", "produce", "freeNow"),
    "beforeAllocation": ("before-allocation", "mallocAsync", "produce"),
    "readAfterEnd": (HOST, "produce", "readAfterEnd"),
    "readBeforeStart": (HOST, "produce", "readBeforeStart"),
    "managedVariable": (HOST, "produceVariable", "managedVariable"),
    "throughPointer": (HOST, "produceThrough", "throughPointer"),
    "sharedPage": (HOST, "stage", "sharedPage"),
    "downloadedWord": (HOST, "download", "downloadedWord"),
    "libraryCopy": (HOST, "produce", "libraryCopy"),
    "systemCall": (HOST, "produce", "systemCall"),
    "hostFunction": (BETWEEN, "produce", "hostFunction"),
}


@pytest.fixture(scope="module")
def streams(nvcc):
    return build(nvcc, STREAMS, "-lcuda")


@pytest.fixture(scope="module", params=[("-O0",), ("-O2", "-cudart", "shared")], ids=["O0", "O2"])
def errors(nvcc, request):
    return build(nvcc, ERRORS, "-lcuda", *request.param)


@pytest.mark.parametrize("case", RACES)
def test_race(heddle, streams, case):
    rule, *marks = RACES[case]
    checked = check(heddle, streams, case)
    finding = checked.only("use-after-free" if rule == "unordered-free" else "race-stream")
    assert (finding["rule"], checked.status, checked.report["exit_status"]) == (rule, FINDINGS, 0)
    assert lines_of(finding) == [marked_line(STREAMS, mark) for mark in marks]


@pytest.mark.parametrize("case", RACES)
def test_twin(heddle, streams, case):
    checked = check(heddle, streams, case, "fixed")
    assert_silent(checked)
    assert checked.report["notices"] == []


@pytest.mark.parametrize(
    "case",
    [
        "rarerSystemCalls",
        "batchesOfMessages",
        "alternateBytes",
        "atomicsInTwoStreams",
        "kernelsPassFlag",
        "stringBeside",
        "hostPolls",
        "kernelPolls",
        "flagCoversEarlierWork",
        "hostFunctionSignals",
        "hostFunctionWaits",
        "attached",
        "heapInTwoStreams",
        "forked",
    ],
)
def test_correct(heddle, streams, case):
    assert_silent(check(heddle, streams, case))


def test_finding_names_streams_allocation_and_fix(heddle, streams):
    finding = check(heddle, streams, "copyBack").only("race-stream")
    assert "`produce` in non-blocking stream 1" in finding["message"]
    assert {marked_line(STREAMS, "a"), marked_line(STREAMS, "data")} < set(
        lines_of(finding, "related")
    )
    assert "cudaStreamSynchronize on non-blocking stream 1" in finding["help"]
    assert "edge" in check(heddle, streams, "graphEdge").only("race-stream")["help"]


def test_flag_set_by_a_memset_is_a_warning(heddle, streams):
    checked = check(heddle, streams, "copySetsFlag")
    checked.assert_clean()
    assert checked.only("race-stream")["rule"] == "copied-flag"


def test_reading_after_a_fault_is_no_race(heddle, streams):
    checked = check(heddle, streams, "faultEndsTheOrder")
    assert (checked.only("fault")["severity"], checked.report["exit_status"]) == ("error", 0)


def test_says_when_it_stops_watching(heddle, streams):
    checked = check(heddle, streams, "busyBeside")
    assert_silent(checked)
    assert ["no longer watched" in notice for notice in checked.report["notices"]] == [True]


def test_memory_does_not_grow_with_launches(heddle, streams):
    # The JIT would be loaded at some point on the way, and takes 10 MB.
    checked = check(heddle, "--tier", "interpreter", streams, "manyLaunches")
    assert_silent(checked)
    assert int(checked.stdout) < 8192  # Kilobytes, over the last 70,000. Queues come and go.


@pytest.mark.parametrize(("only", "case"), [("memory", "copyBack"), ("race", "unorderedFree")])
def test_only(heddle, streams, only, case):
    assert_silent(check(heddle, "--only", only, streams, case))


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("launch", "a kernel launch fails with cudaErrorInvalidValue"),
        ("symbol", "cudaMemcpyToSymbol fails with cudaErrorInvalidSymbol"),
        ("wrapper", "cudaMalloc fails with cudaErrorMemoryAllocation"),
        ("driver", "cuDeviceGet fails with CUDA_ERROR_INVALID_DEVICE"),
        ("thread", "cudaSetDevice fails with cudaErrorInvalidDevice"),
        ("replaced", "cudaSetDevice fails with cudaErrorInvalidDevice"),
        ("crash", "cudaSetDevice fails with cudaErrorInvalidDevice"),
    ],
)
def test_ignored_error(heddle, errors, case, words):
    finding = check(heddle, errors, case).only("api")
    assert (finding["severity"], lines_of(finding)) == ("error", [marked_line(ERRORS, case)])
    assert words in finding["message"]
    assert case != "launch" or "4096 threads, and may have 1024" in finding["notes"][0]


def test_error_dropped_by_a_caller(heddle, errors):
    assert "cudaErrorInvalidDevice" in check(heddle, errors, "passedUp").only("api")["message"]


@pytest.mark.parametrize(
    "case",
    ["tested", "testedAbove", "testedLater", "testedDriver", "fetched", "peeked", "notReady"],
)
def test_noticed_error(heddle, errors, case):
    assert_silent(check(heddle, errors, case))


@pytest.mark.parametrize(("case", "kind"), [("sticky", "fault"), ("explained", "invalid-free")])
def test_error_is_not_repeated(heddle, errors, case, kind):
    assert check(heddle, errors, case).only(kind)["severity"] == "error"
