"""The sums of a matrix's rows, in a Numba kernel.  heddle run python sum_numba.py"""

import sys
from typing import Any

import numpy as np
from numba import cuda

THREADS = 128


@cuda.jit
def sum_rows(matrix: Any, sums: Any) -> None:
    partial = cuda.shared.array(THREADS, np.int32)
    row, thread = cuda.blockIdx.x, cuda.threadIdx.x
    total = 0
    for column in range(thread, matrix.shape[1], THREADS):
        total += matrix[row, column]
    partial[thread] = total

    half = THREADS // 2
    while half > 0:
        cuda.syncthreads()
        if thread < half:
            partial[thread] += partial[thread + half]
        half //= 2
    if thread == 0:
        sums[row] = partial[0]


matrix = np.random.default_rng(1).integers(100, size=(300, 512), dtype=np.int32)
sums = cuda.device_array(len(matrix), np.int32)
sum_rows[len(matrix), THREADS](cuda.to_device(matrix), sums)

wrong = np.flatnonzero(sums.copy_to_host() != matrix.sum(axis=1))
if wrong.size:
    sys.exit(f"row sums: result {wrong[0]} is {sums[wrong[0]]}")
print(f"row sums: all {len(matrix)} results are right")
