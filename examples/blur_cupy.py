"""A blur by a RawKernel, and again by FFT.  heddle run python blur_cupy.py"""

import sys

import cupy as cp

COUNT = 4096

blur = cp.RawKernel(
    r"""
extern "C" __global__ void blur(const float* in, float* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float sides = in[(i + count - 1) % count] + in[(i + 1) % count];
  out[i] = in[i] / 2 + sides / 4;
}
""",
    "blur",
)

signal = cp.sin(cp.arange(COUNT, dtype=cp.float32))
direct = cp.empty_like(signal)
blur((COUNT // 256,), (256,), (signal, direct, cp.int32(COUNT)))

gains = cp.cos(cp.arange(COUNT // 2 + 1, dtype=cp.float32) * (cp.pi / COUNT)) ** 2
error = float(abs(direct - cp.fft.irfft(cp.fft.rfft(signal) * gains)).max())
if not error < 1e-5:
    sys.exit(f"blur: the two differ by {error}")
print(f"blur: all {COUNT} results are right")
