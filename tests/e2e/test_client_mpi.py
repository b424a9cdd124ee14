"""MPI jobs: device pointers in messages, one report for all ranks, and ranks that die."""

import json
import os
import re
import shutil
import time

import pytest
from check_support import FINDINGS, Checked, assert_silent, build, check, lines_of, marked_line
from client_support import PROGRAMS
from harness import TIMEOUT_SECONDS
from mpi_support import Launcher, compile_flags, needs_mpi, two_hosts
from profile_support import profile_json
from run_support import script, summary_rows
from workspace import ROOT

pytestmark = needs_mpi

HALO = ROOT / "examples/mpi/halo.cu"
HALO_OUTPUT = "halo: all 65536 results are right\n"
BUGS = PROGRAMS / "mpi/bugs.cu"
CALLS_OUTPUT = "43 cases; CUDA-aware: 1\n"

either_way = pytest.mark.parametrize("inside", [True, False], ids=["inside", "outside"])


@pytest.fixture(scope="module")
def halo(nvcc):
    return build(nvcc, HALO, *compile_flags())


@pytest.fixture(scope="module")
def bugs(nvcc):
    return build(nvcc, BUGS, *compile_flags())


@pytest.fixture(scope="module")
def calls(nvcc):
    return build(nvcc, PROGRAMS / "mpi/calls.cu", *compile_flags())


@pytest.fixture
def job(heddle, tmp_path):
    return lambda ranks, *options, **more: Launcher(heddle, tmp_path, "-n", ranks, *options, **more)


@pytest.fixture
def cluster(tmp_path):
    with two_hosts(tmp_path) as hosts:
        yield hosts


def test_the_example_runs_a_kernel_in_each_rank(job, halo):
    result = job(4, inside=False)("run", "--summary", "--", halo)
    assert (result.returncode, result.stdout) == (0, HALO_OUTPUT), result.stderr
    assert summary_rows(result.stderr)["relax(float const*, float*, int, int)"] == (80, "-")


@pytest.mark.heavy
def test_the_example_runs_from_its_source(job):
    assert job(4).output("run", "--", HALO) == HALO_OUTPUT


def test_a_source_that_can_do_without_mpi_needs_none(heddle, tmp_path):
    script(tmp_path / "mpicxx", "#!/bin/sh\nexit 1\n")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    source, main = tmp_path / "app.cu", "int main() { return 7; }\n"
    source.write_text("#ifdef WITH_MPI\n#include <mpi.h>\n#endif\n" + main)
    assert heddle("run", source, env=env).returncode == 7
    source.write_text("#if 1\n#endif\n#include <mpi.h>\n" + main)
    assert "install libopenmpi-dev" in heddle("run", source, env=env).stderr
    source.write_text("#include <mpi.h>\n" + main, encoding="utf-8-sig", newline="\r\n")
    assert "install libopenmpi-dev" in heddle("run", source, env=env).stderr


@either_way
def test_a_sound_job_has_one_clean_report(job, halo, inside):
    launcher = job(4, inside=inside)
    checked = check(launcher, "--", halo)
    assert_silent(checked)
    assert checked.stdout == HALO_OUTPUT
    assert checked.stderr == "heddle: no errors in 80 launches by ranks 0-3\n"
    assert launcher.leftovers() == []


def test_each_kind_of_call_takes_device_memory(job, calls):
    assert job(3).output("run", "--", calls, "file") == CALLS_OUTPUT
    assert job(3).output("profile", "--", calls, "file") == CALLS_OUTPUT
    checked = check(job(3), "--", calls, "file")
    assert_silent(checked)
    assert (checked.stdout, checked.report["launches"]) == (CALLS_OUTPUT, 3 * 43)


def test_misused_buffers_are_found_in_their_ranks(job, bugs):
    checked = check(job(3), "--", bugs, "buffers")
    assert (checked.status, checked.stdout) == (FINDINGS, "what fits has arrived: 32\n")
    found = {(each["kind"], *sorted(lines_of(each))[-1:]): each for each in checked.findings}

    def take(kind, *marks):
        lines = sorted(marked_line(BUGS, mark) for mark in marks)
        finding = found.pop((kind, lines[-1]))
        assert set(lines) <= set(lines_of(finding))
        return finding["ranks"], finding["message"], finding["help"]

    ranks, message, _ = take("out-of-bounds", "small")
    assert ranks == [1]
    assert re.fullmatch(r"MPI_Recv may write a span of 256 bytes .* 128 bytes too small", message)
    assert take("out-of-bounds", "gather")[0] == [0, 1, 2]
    ranks, message, help_text = take("race-stream", "fill", "unwaited")
    assert ranks == [0]
    assert message == "MPI_Send reads memory that `fill` in the default stream may still be writing"
    assert "cudaStreamSynchronize" in help_text
    ranks, _, help_text = take("race-stream", "copy", "pending")
    assert (ranks, help_text) == ([2], "complete MPI_Irecv first, with MPI_Wait or MPI_Test")
    assert take("race-stream", "download", "staged")[0] == [0]
    assert take("race-stream", "upload", "uploaded")[0] == [0]
    assert [lines_of(each)[-1] for each in checked.warnings] == [marked_line(BUGS, "uploaded")]
    assert take("uninitialized", "unwritten")[0] == [0]
    assert take("uninitialized", "decide")[0] == [2]
    assert [(kind, each["ranks"]) for (kind, _), each in found.items()] == [("use-after-free", [1])]
    assert "on ranks 0-2\n" in checked.stderr


@pytest.mark.parametrize(
    ("how", "inside", "notice"),
    [
        ("kill", True, "rank 1 was ended by signal 9 (Killed)"),
        pytest.param("abort", True, "rank 1 exited with status 7", marks=pytest.mark.heavy),
        ("kill", False, None),
    ],
    ids=["killed", "aborted", "outside"],
)
def test_a_rank_that_dies_leaves_the_others_findings(job, bugs, tmp_path, how, inside, notice):
    path = tmp_path / "report.json"
    result = job(3, inside=inside)("check", "--json", path, "--", bugs, how)
    # After an abort, mpirun may not wait for the report.
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not path.read_text().endswith("}\n") and time.monotonic() < deadline:
        time.sleep(0.05)
    checked = Checked(result.returncode, result.stdout, result.stderr, json.loads(path.read_text()))
    finding = checked.only("out-of-bounds")
    assert (finding["ranks"], lines_of(finding)) == ([0, 2], [marked_line(BUGS, "fill")])
    assert notice is None or notice in checked.report["notices"]
    if how == "kill":
        assert checked.status == FINDINGS
        assert checked.stderr.count("error[out-of-bounds") == 1
        assert "on ranks 0 and 2" in checked.stderr


def test_ranks_lie_side_by_side_on_one_timeline(job, halo, tmp_path):
    files = ["--trace", tmp_path / "trace.json", "--html", tmp_path / "page.html"]
    report = json.loads(profile_json(job(4), *files, "--", halo))
    assert [(each["rank"], each["process"]) for each in report["ranks"]] == [
        (rank, rank) for rank in range(4)
    ]
    launches = [[each for each in report["launches"] if each["process"] == p] for p in range(4)]
    assert [len(own) for own in launches] == [20] * 4
    assert max(own[0]["start_us"] for own in launches) < min(own[1]["start_us"] for own in launches)
    assert sum(each["name"] == "MPI_Waitall" for each in report["ranges"]) == 40
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    names = {each["args"]["name"] for each in events if each["name"] == "process_name"}
    assert names == {f"h100: rank {r}, {part}" for r in range(4) for part in ("host", "GPU 0")}


@either_way
def test_a_rank_waits_on_the_timeline_for_what_it_receives(job, bugs, inside):
    report = json.loads(profile_json(job(3, inside=inside), "--", bugs, "relay"))
    ends = [each["start_us"] + each["duration_us"] for each in report["launches"]]
    turn = ends[0]
    assert ends == pytest.approx([turn, 2 * turn, 3 * turn], rel=1e-3)
    # Rank 0 waits for the broadcast, and the others for their turns.
    waits = [each["waiting_us"] for each in report["ranks"]]
    assert waits == pytest.approx([turn, turn, 2 * turn], rel=1e-3)
    assert report["timeline_us"] == pytest.approx(3 * turn, rel=1e-3)


def test_an_upload_that_is_sent_on_is_not_called_redundant(job, bugs):
    report = json.loads(profile_json(job(2), "--", bugs, "forward"))
    assert {each["rule"] for each in report["advice"]} == {"pageable-transfer"}


def test_mpirun_still_finds_a_program_in_its_own_way(job, halo, tmp_path):
    found = "halo: all 16384 results are right\n"
    assert job(1, "--path", halo.parent, inside=False).output("run", "--", halo.name) == found
    (tmp_path / "here").symlink_to(halo)
    assert job(1, inside=False).output("run", "--", "here") == found


@pytest.mark.heavy
@either_way
def test_reports_from_a_real_gpu_are_merged_too(stand_in, tmp_path, inside):
    source = PROGRAMS / "mpi/overrun.cu"
    variables = {name: str(value) for name, value in stand_in.env.items()}
    launcher = Launcher(stand_in.heddle, tmp_path, "-n", 3, inside=inside, variables=variables)
    checked = check(launcher, "--gpu", "--", stand_in.build(source, *compile_flags()))
    checked.assert_found("out-of-bounds", marked_line(source, "overrun"))
    assert (checked.only("out-of-bounds")["ranks"], checked.report["launches"]) == ([1, 2], 3)


def test_a_call_that_cannot_take_device_memory_fails_by_name(job, bugs):
    result = job(1)("check", "--", bugs, "attach")
    assert result.stdout == "refused: 1\n"
    assert "MPI_Buffer_attach fails under `heddle check`" in result.stderr


def test_only_a_binding_that_the_user_chose_stays(job, bugs):
    cores = len(os.sched_getaffinity(0))
    assert job(1).output("run", "--", bugs, "cores") == f"{cores}\n"
    assert job(1, "--bind-to", "hwthread").output("run", "--", bugs, "cores") == "1\n"


def test_each_use_in_a_script_has_its_own_report(heddle, job, halo):
    twice = ["sh", "-c", '"$0" check "$1" && "$0" check true', heddle.path, halo]
    assert sorted(job(2)("run", "--", *twice).stderr.splitlines()) == [
        "heddle: no errors in 40 launches by ranks 0 and 1",
        "heddle: warning: nothing was checked, since no process used CUDA",
    ]


def test_ranks_that_name_files_of_their_own_each_get_a_report(heddle, job, halo, tmp_path):
    each = 'exec "$0" check --json "$OMPI_COMM_WORLD_RANK.json" "$1"'
    job(2).output("run", "--", "sh", "-c", each, heddle.path, halo)
    for rank in 0, 1:
        report = json.loads((tmp_path / f"{rank}.json").read_text())
        assert report["launches"] == 20
        assert report["notices"][0].startswith(f"this report lacks rank {1 - rank}, ")


def test_a_report_says_which_ranks_it_lacks(heddle, job, halo):
    checked = check(job(1), "--", halo, ":", "-n", 1, heddle.path, "run", halo)
    assert checked.report["launches"] == 20
    [notice] = checked.report["notices"]
    assert notice.startswith("this report lacks rank 1, ")


@either_way
def test_a_job_on_two_hosts_has_one_report(heddle, cluster, halo, inside):
    launcher = cluster.launcher(heddle, inside=inside)
    checked = check(
        launcher, "--device", "t4", "--", "sh", "-c", 'nvidia-smi -L; uname -n; "$0"', halo
    )
    assert_silent(checked)
    lines = [line.split(" [")[0] for line in checked.stdout.splitlines(keepends=True)]
    assert sorted(lines) == ["GPU 0: Tesla T4"] * 4 + [
        HALO_OUTPUT,
        *sorted(["host0\n", "host1\n"] * 2),
    ]
    assert checked.stderr.endswith("heddle: no errors in 80 launches by ranks 0-3\n")
    assert launcher.leftovers() == []


def test_a_job_on_two_hosts_has_one_timeline(heddle, cluster, halo):
    report = json.loads(profile_json(cluster.launcher(heddle), "--", halo))
    assert ([each["rank"] for each in report["ranks"]], report["notices"]) == ([0, 1, 2, 3], [])
    assert len(report["launches"]) == 80


@pytest.mark.heavy
def test_hosts_that_share_no_folder_are_told_so(heddle, cluster, halo, tmp_path):
    apart = {"HEDDLE_SHARED_DIR": str(tmp_path / "tmp")}
    result = cluster.launcher(heddle, inside=False, variables=apart)("check", "--", halo)
    assert result.returncode != 0
    assert re.search(r"the host of rank [23] cannot write in .*HEDDLE_SHARED_DIR", result.stderr)


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("mpifort"), reason="needs Open MPI's mpifort")
def test_fortran_passes_openaccs_device_memory(job):
    checked = check(job(2), "--", PROGRAMS / "mpi/ring.f90")
    assert_silent(checked)
    assert (checked.stdout, checked.report["launches"]) == (f"{3 * 528}\n", 2)
