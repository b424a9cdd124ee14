"""Kernels with a bug each, and none with `lineinfo=True`."""

import warnings

import numpy as np
from numba import cuda

warnings.simplefilter("ignore")
COUNT = 64


@cuda.jit(cache=True)
def reverse(values):
    tile = cuda.shared.array(COUNT, np.int32)
    i = cuda.threadIdx.x
    tile[i] = values[i]  # the write
    values[i] = tile[COUNT - 1 - i]  # the read


@cuda.jit
def following(values, i):
    return values[i + 1]  # the overrun


@cuda.jit("void(int32[::1], int32[::1])")
def shift(values, out):
    i = cuda.grid(1)
    out[i] = following(values, i)  # the call


values = cuda.to_device(np.arange(COUNT, dtype=np.int32))
out = cuda.to_device(np.zeros(COUNT, np.int32))
shift[1, COUNT](values, out)
reverse[1, COUNT](values)
cuda.synchronize()
