"""cupy_bugs.py BUG...: bugs that CuPy's memory pool would hide, or that are in the Python."""

import sys

import cupy as cp
import numpy as np

shift = cp.RawKernel(
    r"""
extern "C" __global__ void shift(const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x + 1]; // the overrun
}
""",
    "shift",
)
copy = cp.RawKernel(
    r"""
extern "C" __global__ void copy(const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x]; // the copy
}
""",
    "copy",
)
fill = cp.RawKernel(
    r"""
extern "C" __global__ void fill(float* out) {
  out[threadIdx.x] = 1; // the fill
}
""",
    "fill",
    backend="nvcc",
)


def ones(count):
    return cp.asarray(np.ones(count, np.float32))


def overrun():
    x = cp.asarray(np.ones(10, np.float32))  # the array
    shift((1,), (10,), (x, ones(10)))  # the launch


def overrun_nvcc():
    fill((1,), (11,), (ones(10),))


def unwritten():
    ones(10)
    x = cp.empty(10, cp.float32)  # the empty array
    cp.negative(x).get()  # the result


def stale():
    address = cp.empty(10, cp.float32).data.ptr  # the dropped array
    copy((1,), (10,), (np.uint64(address), ones(10)))


def streams():
    x, y = ones(10), ones(10)
    with cp.cuda.Stream(non_blocking=True):
        cp.negative(y, out=x)  # the producer
    ones(10)  # To free this must not synchronise.
    x.get()  # the consumer


def named_like_cupys():
    source = r"""
extern "C" __global__ void cupy_reverse(float* x) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x]; // the tile's write
  x[threadIdx.x] = tile[63 - threadIdx.x];
}
"""
    cp.RawKernel(source, "cupy_reverse")((1,), (64,), (ones(64),))


def own_pool():
    for _ in range(2):
        cp.cuda.set_allocator(cp.cuda.MemoryPool().malloc)
    overrun()


for bug in sys.argv[1:]:
    globals()[bug]()
