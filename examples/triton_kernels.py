"""Vector addition, softmax and an autotuned matrix product in Triton, with no PyTorch.

heddle run python examples/triton_kernels.py
"""

# Triton gives a kernel's annotations meanings of its own.
# mypy: disable-error-code="no-untyped-def, misc"

import sys
from typing import Any

import heddle
import numpy as np
import triton
import triton.language as tl
from numpy.typing import NDArray


@triton.jit
def add(x, y, sums, count, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    wanted = i < count
    tl.store(sums + i, tl.load(x + i, mask=wanted) + tl.load(y + i, mask=wanted), mask=wanted)


@triton.jit
def softmax(scores, shares, width, block: tl.constexpr):
    column = tl.arange(0, block)
    at = tl.program_id(0) * width + column
    row = tl.load(scores + at, mask=column < width, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(shares + at, powers / tl.sum(powers), mask=column < width)


@triton.autotune(
    configs=[
        triton.Config({"tile": 64, "step": 32}, num_warps=4, num_stages=3),
        triton.Config({"tile": 128, "step": 64}, num_warps=8, num_stages=2),
    ],
    key=["m", "n", "k"],
)
@triton.jit
def matmul(a, b, c, m, n, k, tile: tl.constexpr, step: tl.constexpr):
    rows = tl.program_id(0) * tile + tl.arange(0, tile)[:, None]
    columns = tl.program_id(1) * tile + tl.arange(0, tile)[None, :]
    total = tl.zeros((tile, tile), tl.float32)
    for start in range(0, k, step):
        inner = start + tl.arange(0, step)
        across, down = inner[None, :], inner[:, None]
        left = tl.load(a + rows * k + across, mask=(rows < m) & (across < k), other=0)
        right = tl.load(b + down * n + columns, mask=(down < k) & (columns < n), other=0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total, mask=(rows < m) & (columns < n))


def verify(name: str, result: heddle.DeviceArray, expected: NDArray[Any], error: float) -> None:
    wrong = np.count_nonzero(~(abs(result.numpy() - expected) <= error))
    if wrong:
        sys.exit(f"{name}: {wrong} results are wrong")
    print(f"{name}: all {expected.size} results are right")


def main() -> None:
    random = np.random.default_rng(1)

    count = 100_000
    x, y = random.standard_normal((2, count), np.float32)
    sums = heddle.empty(count)
    add[(triton.cdiv(count, 1024),)](heddle.to_device(x), heddle.to_device(y), sums, count, 1024)
    verify("add", sums, x + y, 0)

    scores = random.standard_normal((100, 700), np.float32)
    shares = heddle.empty_like(scores)
    softmax[(100,)](heddle.to_device(scores), shares, 700, 1024)
    verify("softmax", shares, np.exp(scores) / np.exp(scores).sum(1, keepdims=True), 1e-7)

    m, n, k = 200, 176, 208
    a, b = (random.standard_normal(shape).astype(np.float16) for shape in ((m, k), (k, n)))
    c = heddle.empty((m, n))

    def grid(config: dict[str, int]) -> tuple[int, int]:
        return triton.cdiv(m, config["tile"]), triton.cdiv(n, config["tile"])

    matmul[grid](heddle.to_device(a), heddle.to_device(b), c, m, n, k)
    verify("matmul", c, a.astype(float) @ b.astype(float), 1e-3)


if __name__ == "__main__":
    main()
