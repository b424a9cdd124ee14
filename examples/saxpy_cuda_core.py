"""y = a x + y, through cuda.core.  heddle run python saxpy_cuda_core.py"""

import sys

import numpy as np
from cuda.core import (
    Device,
    LaunchConfig,
    LegacyPinnedMemoryResource,
    Program,
    ProgramOptions,
    launch,
)

COUNT, THREADS = 100_000, 256

SOURCE = """
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
"""

device = Device()
device.set_current()
stream = device.create_stream()
program = Program(SOURCE, "c++", ProgramOptions(arch=f"sm_{device.arch}"))
saxpy = program.compile("cubin").get_kernel("saxpy")

pinned = LegacyPinnedMemoryResource().allocate(4 * COUNT)
result = np.from_dlpack(pinned).view(np.float32)
result[:] = numbers = np.arange(COUNT, dtype=np.float32)
x, y = (device.allocate(pinned.size, stream=stream) for _ in range(2))
pinned.copy_to(x, stream=stream)
pinned.copy_to(y, stream=stream)
config = LaunchConfig(grid=COUNT // THREADS + 1, block=THREADS)
launch(stream, config, saxpy, np.int32(COUNT), np.float32(2), x, y)
y.copy_to(pinned, stream=stream)
stream.sync()

wrong = np.flatnonzero(result != 3 * numbers)
if wrong.size:
    sys.exit(f"saxpy: result {wrong[0]} is {result[wrong[0]]}")
print(f"saxpy: all {COUNT} results are right")
