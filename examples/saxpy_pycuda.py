"""y = a x + y, in a PyCUDA kernel.  heddle run python saxpy_pycuda.py"""

import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import gpuarray
from pycuda.compiler import SourceModule

COUNT, THREADS = 100_000, 256

saxpy = SourceModule("""
__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
""").get_function("saxpy")

numbers = np.arange(COUNT, dtype=np.float32)
x, y = gpuarray.to_gpu(numbers), gpuarray.to_gpu(numbers)
saxpy(np.int32(COUNT), np.float32(2), x, y, block=(THREADS, 1, 1), grid=(COUNT // THREADS + 1, 1))

result = y.get()
wrong = np.flatnonzero(result != 3 * numbers)
if wrong.size:
    sys.exit(f"saxpy: result {wrong[0]} is {result[wrong[0]]}")
print(f"saxpy: all {COUNT} results are right")
