"""The counters of particular instructions, the rarer advice, and figures that must not vary."""

import pytest
from check_support import marked_line
from profile_support import PROGRAMS, advice_of, assert_same_however_it_runs, named, profile

SOURCE = PROGRAMS / "kernels.cu"
# Of each kernel in `features`.
BLOCKS, THREADS, WARPS = 8, 2048, 64
# The launches in `repeats`.
GATHERED = 512 * 256

# It is built without line information.
FAMILY = """
__global__ void child(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

__global__ void parent(float* values) {
  values[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0) child<<<4, 64>>>(values);
}

int main() {
  float* values;
  cudaMalloc(&values, 256 * sizeof(float));
  parent<<<1, 32>>>(values);
  return cudaDeviceSynchronize();
}
"""

# Each kernel is launched twice with one shape and the same arguments.
UNLIKE_LAUNCHES = """
__device__ int word;

__global__ void idle() {}

__global__ void everyOther() {
  unsigned long long number;
  asm("mov.u64 %0, %%gridid;" : "=l"(number));
  if (number % 2 == 0) word = 1;
}

int main() {
  idle<<<1, 32>>>();
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(idle), 1, 32, nullptr, 0, nullptr);
  for (int i = 0; i < 2; ++i) everyOther<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
"""


@pytest.fixture(scope="module")
def program(nvcc):
    return nvcc(SOURCE, "-std=c++17", "-arch=sm_90", "-lineinfo")


@pytest.fixture(scope="module")
def advised(module_heddle, program):
    return profile(module_heddle, ["h100", "k40", "rtx4090"], program, "advice")


@pytest.fixture(scope="module")
def features(module_heddle, program):
    return profile(module_heddle, ["h100", "c1060", "8800gtx"], program, "features")


@pytest.fixture(scope="module")
def family(module_heddle, nvcc):
    program = nvcc(FAMILY, "-arch=sm_90", "-rdc=true", "-lcudadevrt")
    return profile(module_heddle, ["h100"], program)["h100"]


def assert_counts(launch, **expected):
    assert {key: launch["counters"][key] for key in expected} == expected


@pytest.mark.parametrize(
    ("kernel", "rule", "device"),
    [
        ("product", "re-read", "k40"),
        ("accumulate", "re-read", "h100"),
        ("scale", "missing-restrict", "h100"),
        ("scale", "missing-restrict", "k40"),
        ("decay", "double-precision", "h100"),
        ("decay", "double-precision", "rtx4090"),
        ("spill", "local-memory", "h100"),
    ],
)
def test_a_fault_is_named_and_its_mended_twin_is_faster(advised, kernel, rule, device):
    launches = advised[device]["launches"]
    faulty, mended = named(launches, kernel), named(launches, f"{kernel}Mended")
    assert (rule, marked_line(SOURCE, kernel)) in advice_of(faulty)
    assert rule not in {advice["rule"] for advice in mended["advice"]}
    assert mended["predicted_us"] < faulty["predicted_us"]


def test_a_broadcast_to_each_row_of_a_block_is_not_uncoalesced(heddle, program):
    """In blocks of 16 x 16, a warp reads two floats of `a`. What the product lacks is tiles."""
    [launch] = profile(heddle, ["h100"], program, "small-blocks")["h100"]["launches"]
    assert {advice["rule"] for advice in launch["advice"]} == {"re-read"}


def test_doubles_that_were_meant_get_no_advice(advised):
    for report in advised.values():
        assert named(report["launches"], "decayOfDoubles")["advice"] == []


def test_spills_are_reported_though_not_counted(advised):
    """They are the assembler's doing, so the PTX has no access to count."""
    spill, mended = (named(advised["h100"]["launches"], name) for name in ("spill", "spillMended"))
    assert_counts(spill, registers=32, local_load_requests=0, local_store_requests=0)
    # At least 32 of the 64 floats have no register.
    assert min(spill["spill_load_bytes"], spill["spill_store_bytes"]) >= 32 * 4
    assert any("spills registers" in note for note in spill["notes"])
    assert (mended["spill_load_bytes"], mended["spill_store_bytes"], mended["notes"]) == (0, 0, [])


def test_an_asynchronous_copy_is_a_global_load_and_a_shared_store(features):
    assert_counts(
        named(features["h100"]["launches"], "copyAsync"),
        global_load_requests=WARPS,
        global_load_sectors=THREADS * 16 // 32,
        shared_store_requests=WARPS,
        shared_store_wavefronts=THREADS * 16 // 128,
        shared_bank_conflicts=0,
        dram_read_bytes=THREADS * 16,
    )


@pytest.mark.parametrize(("kernel", "ways"), [("matricesPadded", 1), ("matricesInOneBank", 8)])
def test_ldmatrix_reads_a_matrix_at_a_time(features, kernel, ways):
    assert_counts(
        named(features["h100"]["launches"], kernel),
        shared_load_requests=WARPS,
        shared_load_wavefronts=WARPS * 4 * ways,
        shared_bank_conflicts=WARPS * 4 * (ways - 1),
    )


def test_a_texture_is_read_from_dram_once(features):
    launch = named(features["h100"]["launches"], "fetch")
    assert_counts(
        launch, texture_requests=WARPS, global_load_requests=0, dram_read_bytes=THREADS * 4
    )


def test_bulk_copies_move_their_bytes(features):
    assert_counts(
        named(features["h100"]["launches"], "copyBulk"),
        global_load_sectors=THREADS * 4 // 32,
        global_store_sectors=THREADS * 4 // 32,
        global_excess_sectors=0,
        dram_read_bytes=THREADS * 4,
        l2_write_bytes=THREADS * 4,
    )


@pytest.mark.parametrize(
    ("kernel", "device", "reason"), [("widen", "8800gtx", "double"), ("largeBlock", "c1060", "512")]
)
def test_a_launch_that_another_gpu_cannot_run_is_named(features, kernel, device, reason):
    launch = named(features[device]["launches"], kernel)
    assert reason in launch["cannot_run"]
    assert (launch["predicted_us"], features[device]["timeline_us"]) == (None, None)
    assert named(features[device]["launches"], "plain")["predicted_us"] > 0
    assert named(features["h100"]["launches"], kernel)["predicted_us"] > 0


def test_the_c1060_has_doubles(features):
    assert_counts(named(features["c1060"]["launches"], "widen"), fp64_flops=THREADS, fp32_flops=0)


def test_a_child_grid_has_its_own_counters(family):
    parent, child = (named(family["launches"], name) for name in ("parent", "child"))
    assert (child["grid"], child["block"]) == ([4, 1, 1], [64, 1, 1])
    assert_counts(
        child, global_load_sectors=32, global_store_sectors=32, fp32_flops=256, barriers=0
    )
    assert_counts(parent, global_load_sectors=0, fp32_flops=0, barriers=1)


def test_without_line_information_the_lines_are_those_of_the_ptx(family):
    lines = named(family["kernels"], "child")["lines"]
    assert {(line["file"], line["line"]) for line in lines} == {(None, None)}
    [load] = [line for line in lines if "global_load_sectors" in line["counters"]]
    [store] = [line for line in lines if "global_store_sectors" in line["counters"]]
    assert load["instruction"].startswith("ld.global.f32")
    assert store["instruction"].startswith("st.global.f32")
    # The addition is between them.
    assert store["ptx_line"] == load["ptx_line"] + 2


@pytest.mark.parametrize("group", ["features", "compact", "tickets", "lock", "repeats"])
def test_the_report_is_the_same_however_it_runs(heddle, program, group):
    assert_same_however_it_runs(heddle, program, group)


@pytest.fixture(scope="module")
def repeats(module_heddle, program):
    return profile(module_heddle, ["h100"], program, "repeats")["h100"]["launches"]


def test_launches_with_the_same_arguments_count_their_own_data(repeats):
    dense, sparse = GATHERED // 8, GATHERED
    sectors = [launch["counters"]["global_load_sectors"] - dense for launch in repeats]
    assert sectors == [dense, dense, dense, sparse, sparse, dense]
    times = [launch["predicted_us"] for launch in repeats]
    assert times[0] == times[1] == times[5] < times[3] == times[4]


def test_launches_that_only_look_alike_are_no_repeats(heddle, nvcc):
    report = profile(heddle, ["h100", "k40"], nvcc(UNLIKE_LAUNCHES, "-arch=sm_90"))["k40"]
    plain, cooperative, *numbered = report["launches"]
    assert "cannot_run" not in plain and "no cooperative launch" in cooperative["cannot_run"]
    assert sorted(each["counters"]["global_store_requests"] for each in numbered) == [0, 1]


def test_a_repeat_that_reads_less_data_reads_less_from_dram(repeats):
    """In the third launch, all warps but the last read the same 128 bytes."""
    indices = 4 * GATHERED
    read = [launch["counters"]["dram_read_bytes"] for launch in repeats[1:3]]
    assert read == pytest.approx([2 * indices, indices + 256], rel=0.1)
