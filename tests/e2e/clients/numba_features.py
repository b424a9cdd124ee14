"""numba_features.py FEATURE[=FILE]...: prints, as JSON, what each feature of Numba computes."""

import json
import math
import sys
import warnings

import numpy as np
from numba import cuda

warnings.filterwarnings("ignore", ".*(under-utilization|copy overhead)")


def zeros(shape, dtype=np.int32):
    return cuda.to_device(np.zeros(shape, dtype))


def grid_sync():
    @cuda.jit
    def mirror(rows):
        grid = cuda.cg.this_grid()
        block = cuda.blockIdx.x + cuda.gridDim.x * cuda.blockIdx.y
        i = (block * cuda.blockDim.y + cuda.threadIdx.y) * cuda.blockDim.x + cuda.threadIdx.x
        rows[0, i] = i
        for row in range(1, len(rows)):
            grid.sync()
            rows[row, i] = rows[row - 1, -1 - i] + 1

    rows = zeros((6, 3 * 2 * 64))
    mirror[(3, 2), (16, 4)](rows)
    return rows.copy_to_host()[-1].tolist()


def atomics_and_warps():
    @cuda.jit
    def count(totals):
        i = cuda.grid(1)
        cuda.atomic.add(totals, 0, cuda.shfl_xor_sync(0xFFFFFFFF, i, 1) * (i % 2))
        cuda.atomic.max(totals, 1, cuda.popc(cuda.ballot_sync(0xFFFFFFFF, i % 4 == 0)))

    totals = zeros(2, np.int64)
    count[4, 64](totals)
    return totals.copy_to_host().tolist()


def ufunc_and_reduction():
    from numba import vectorize

    @vectorize(["float64(float64, float64)"], target="cuda")
    def length(x, y):
        return math.sqrt(x * x + y * y)

    steps = np.arange(1000.0)
    return float(cuda.reduce(lambda a, b: a + b)(length(3 * steps, 4 * steps)))


def debug():
    """Numba gives the linker `leaf` once for each of its callers."""

    @cuda.jit(debug=True, opt=False)
    def leaf(x):
        return x + 1

    @cuda.jit(opt=False)
    def middle(x):
        return 2 * leaf(x)

    @cuda.jit(debug=True, opt=False)
    def kernel(out, index):
        out[index] = middle(3) + leaf(10)
        if index > 0:
            raise ValueError("too far")

    out = zeros(2)
    kernel[1, 1](out, 0)
    try:
        kernel[1, 1](out, 1)
    except ValueError as error:
        return [int(out[0]), str(error).rpartition(": ")[2]]


def awkward_for_lines():
    """With `lineinfo=True`, Numba compiles none of these."""
    from numba.cuda import config

    config.CUDA_ENABLE_NRT = True
    code = 'extern "C" __device__ int five(int* result) { return *result = 5, 0; }'
    five = cuda.declare_device("five", "int32()", link=cuda.CUSource(code))

    @cuda.jit
    def calls_cpp(out):
        out[0] = five()

    @cuda.jit
    def takes_nothing(out, empty):
        out[1] = len(empty)

    @cuda.jit
    def counts_references(out):
        out[2] = out[:2].max() + out.sum()

    out = zeros(3)
    calls_cpp[1, 1](out)
    takes_nothing[1, 1](out, ((), (), ()))
    counts_references[1, 1](out)
    return out.copy_to_host().tolist()


def linked(path):
    triple = cuda.declare_device("triple", "int32(int32)")

    @cuda.jit(link=[path])
    def kernel(out):
        out[cuda.grid(1)] = triple(cuda.grid(1))

    out = zeros(4)
    try:
        kernel[1, 4](out)
    except Exception:
        return "failed"
    return out.copy_to_host().tolist()


def compute(feature, *files):
    return globals()[feature](*files)


print(json.dumps({word: compute(*word.split("=", 1)) for word in sys.argv[1:]}))
