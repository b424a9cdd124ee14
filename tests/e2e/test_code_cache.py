"""Compiled kernels are kept."""

import pytest

SOURCE = r"""
#include <cstdio>
#include <cstdlib>

__global__ void steps(unsigned* out, int count) {
  unsigned x = threadIdx.x;
  for (int i = 0; i < count; ++i) x = x * x + 1;
  out[threadIdx.x] = x;
}

int main(int, char** argv) {
  unsigned* out;
  cudaMallocManaged(&out, 256 * sizeof *out);
  steps<<<1, 256>>>(out, std::atoi(argv[1]));
  cudaDeviceSynchronize();
  std::printf("%u\n", out[2]);
}
"""


@pytest.fixture
def run(heddle, nvcc, tmp_path):
    """Returns what was printed, and the identity of each file in the cache."""

    def run_steps(tier, count):
        env = {"HEDDLE_CACHE_DIR": str(tmp_path)}
        printed = heddle.output("run", "--tier", tier, nvcc(SOURCE), count, env=env)
        files = {path: path.stat().st_ino for path in tmp_path.rglob("*") if path.is_file()}
        return int(printed), files

    return run_steps


def test_a_warm_cache_compiles_nothing(run):
    result, files = run("jit", 3)
    assert (result, len(files)) == (677, 1)
    assert run("jit", 2) == (26, files)


def test_a_damaged_entry_is_compiled_again(run):
    (entry,) = run("jit", 3)[1]
    whole = entry.read_bytes()
    entry.write_bytes(whole[: len(whole) // 2])
    assert run("jit", 3)[0] == 677
    assert entry.read_bytes() == whole


def test_auto_compiles_a_long_kernel(run):
    result, files = run("auto", 2_000_000)
    expected = 2
    for _ in range(2_000_000):
        expected = (expected * expected + 1) % 2**32
    assert (result, len(files)) == (expected, 1)
