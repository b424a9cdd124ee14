"""A kernel that cannot run, or goes wrong, gives a CUDA error and says where."""

import re

import pytest

BAD_ACCESS = r"""
#include <cstdio>
#include <cstdlib>
#include <cstring>

// One thread of the grid strays by `offset` bytes.
__device__ int* target(int* data, long offset) {
  const bool culprit = blockIdx.x == 2 && threadIdx.x == 37;
  char* const own = reinterpret_cast<char*>(data + threadIdx.x);
  return reinterpret_cast<int*>(culprit ? own + offset : own);
}

__global__ void strayLoad(int* data, long offset) {
  const int value = *target(data, offset); // strayLoad
  data[64 + blockIdx.x * 64 + threadIdx.x] = value;
}

__global__ void strayStore(int* data, long offset) {
  *target(data, offset) = 1; // strayStore
}

int main(int, char** argv) {
  int* data;
  cudaMalloc(&data, 4096);
  const auto kernel = std::strcmp(argv[1], "strayLoad") == 0 ? strayLoad : strayStore;
  kernel<<<4, 64>>>(data, std::atol(argv[2]));
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  cudaGetLastError();
  std::puts(cudaGetErrorName(cudaMalloc(&data, 4)));
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
"""

NEIGHBOURS = r"""
#include <cstdio>
#include <cstdlib>

// The JIT checks the three loads as one, and the loop's by one comparison with the pointer.
__global__ void sums(const int* data, int first, int count, int* out) {
  int sum = 0;
#pragma unroll 1
  for (int i = first; i < first + count; ++i) {
    sum += 100 * data[i]; // first
    sum += 10 * data[i + 1];
    sum += data[i + 2]; // last
  }
  *out = sum;
}

int main(int, char** argv) {
  constexpr int words = 1 << 20; // So that it ends where its last page does.
  int *out, *data;
  cudaMallocManaged(&out, sizeof(int));
  cudaMallocManaged(&data, words * sizeof(int));
  for (int i = 0; i < 8; ++i) data[words - 8 + i] = i;
  const char* const pointer = reinterpret_cast<char*>(data + words) + std::atoi(argv[1]);
  const int first = std::atoi(argv[2]), count = std::atoi(argv[3]);
  sums<<<1, 32>>>(reinterpret_cast<const int*>(pointer), first, count, out);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s %d\n", cudaGetErrorName(status), status == cudaSuccess ? *out : 0);
}
"""

UNKNOWN_INSTRUCTION = r"""
#include <cstdio>

__global__ void sound(int* out) { *out = 7; }

__global__ void exotic(int* out) {
  int value = *out;
  asm volatile("mul24.lo.s32 %0, %0, %0;" : "+r"(value)); // exotic
  *out = value;
}

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof(int));
  sound<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  std::printf("%d\n", *out);
  exotic<<<1, 1>>>(out);
  const cudaError_t launched = cudaGetLastError(), finished = cudaDeviceSynchronize();
  std::puts(launched == cudaSuccess && finished == cudaSuccess ? "ran" : "refused");
}
"""


def marked_line(source, marker):
    lines = source.splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))


@pytest.mark.parametrize("kernel", ["strayLoad", "strayStore"])
@pytest.mark.parametrize(
    ("offset", "error"),
    [
        (1 << 30, "cudaErrorIllegalAddress"),
        (-(1 << 60), "cudaErrorIllegalAddress"),
        (2, "cudaErrorMisalignedAddress"),
    ],
)
def test_bad_access_is_sticky_and_located(heddle, nvcc, tier, kernel, offset, error):
    binary = nvcc(BAD_ACCESS, "-lineinfo", name="stray.cu")
    result = heddle("run", "--tier", tier, binary, kernel, offset)
    assert result.returncode == 0
    assert result.stdout.split() == [error] * 3
    assert kernel in result.stderr
    assert re.search(r"thread \(37, ?0, ?0\)", result.stderr)
    assert re.search(r"block \(2, ?0, ?0\)", result.stderr)
    assert re.search(rf"stray\.cu:{marked_line(BAD_ACCESS, kernel)}\b", result.stderr)


def test_good_access_is_silent(heddle, nvcc, tier):
    binary = nvcc(BAD_ACCESS, "-lineinfo", name="stray.cu")
    result = heddle("run", "--tier", tier, binary, "strayStore", 0)
    assert (result.stdout.split(), result.stderr) == (["cudaSuccess"] * 3, "")


@pytest.mark.parametrize(
    ("arguments", "printed", "culprit"),
    [
        ((-32, 0, 6), "cudaSuccess 1737", None),
        ((-4, -7, 6), "cudaSuccess 1737", None),
        ((-32, 0, 7), "cudaErrorIllegalAddress 0", "last"),
        ((-4, -7, 7), "cudaErrorIllegalAddress 0", "last"),
        ((-34, 0, 2), "cudaErrorMisalignedAddress 0", "first"),
    ],
)
def test_neighbouring_loads_fault_one_by_one(heddle, nvcc, tier, arguments, printed, culprit):
    binary = nvcc(NEIGHBOURS, "-lineinfo", name="neighbours.cu")
    result = heddle("run", "--tier", tier, binary, *arguments)
    assert result.stdout.strip() == printed
    lines = re.findall(r"neighbours\.cu:(\d+)", result.stderr)
    assert lines == ([str(marked_line(NEIGHBOURS, culprit))] if culprit else [])


@pytest.mark.parametrize("instruction", ["frobnify.b32", "add.frob.s32"])
def test_unknown_instruction_fails_only_its_kernel(heddle, nvcc, tmp_path, tier, instruction):
    # nvcc refuses an unknown instruction, so one is written over a valid one of the same length.
    flags = ["-lineinfo", "-arch=compute_90", "--compress-mode=none"]
    valid = nvcc(UNKNOWN_INSTRUCTION, *flags, name="exotic.cu").read_bytes()
    assert valid.count(b"mul24.lo.s32") == 1
    binary = tmp_path / "program"
    binary.write_bytes(valid.replace(b"mul24.lo.s32", instruction.encode()))
    binary.chmod(0o755)

    result = heddle("run", "--tier", tier, binary)
    assert result.stdout.split() == ["7", "refused"]
    assert instruction in result.stderr
    assert re.search(r"exotic(?!\.cu)", result.stderr)
    assert re.search(rf"exotic\.cu:{marked_line(UNKNOWN_INSTRUCTION, 'exotic')}\b", result.stderr)
