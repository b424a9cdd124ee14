"""Allocates and copies through cuda.bindings.runtime, and launches through cuda.bindings.driver."""

import ctypes
import json
import sys

import numpy as np
from cuda.bindings import driver, runtime

PTX = b"""
.version 8.0
.target sm_75
.address_size 64
.visible .entry square(.param .u64 values) {
  .reg .u32 i, x;
  .reg .u64 at;
  ld.param.u64 at, [values];
  mov.u32 i, %tid.x;
  mad.wide.u32 at, i, 4, at;
  ld.global.u32 x, [at];
  mul.lo.u32 x, x, x;
  st.global.u32 [at], x;
  ret;
}
"""


def call(function, *arguments):
    status, *results = function(*arguments)
    if status != 0:
        sys.exit(f"{function.__name__}: {status.name}")
    return results[0] if results else None


values = np.arange(5, dtype=np.uint32)
kinds = runtime.cudaMemcpyKind
memory = call(runtime.cudaMalloc, values.nbytes)
call(runtime.cudaMemcpy, memory, values, values.nbytes, kinds.cudaMemcpyHostToDevice)
square = call(driver.cuModuleGetFunction, call(driver.cuModuleLoadData, PTX), b"square")
call(driver.cuLaunchKernel, square, 1, 1, 1, 5, 1, 1, 0, 0, ((memory,), (ctypes.c_void_p,)), 0)
call(runtime.cudaMemcpy, values, memory, values.nbytes, kinds.cudaMemcpyDeviceToHost)
call(runtime.cudaFree, memory)

streams = [0, runtime.cudaStreamLegacy, runtime.cudaStreamPerThread]
default, *named = (call(runtime.cudaStreamGetId, stream) for stream in streams)
results = {
    "values": values.tolist(),
    "multiprocessors": call(runtime.cudaGetDeviceProperties, 0).multiProcessorCount,
    "default stream": ["legacy", "per thread"][named.index(default)],
}
print(json.dumps(results))
