"""Prints, as JSON, what each way of using PyCUDA computes."""

import json

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import compiler, driver, gpuarray

SCALE = """
__constant__ int factor;
__global__ void scale(int* values, int offset) {
  values[threadIdx.x] = values[threadIdx.x] * factor + offset + EXTRA;
}
"""
NESTED = """
__global__ void child(int* values) { values[threadIdx.x] += 100; }
__global__ void parent(int* values) { child<<<1, 4>>>(values); }
"""


def numbers():
    return gpuarray.to_gpu(np.arange(4, dtype=np.int32))


def scale_of(module):
    driver.memcpy_htod(module.get_global("factor")[0], np.int32(3))
    return module.get_function("scale")


def after(launch):
    values = numbers()
    launch(values)
    return values.get().tolist()


def legacy(values):
    scale._set_block_shape(4, 1, 1)
    scale._param_setv(0, np.uint64(values.ptr).tobytes())
    scale._param_seti(8, 7)
    scale._param_set_size(12)
    scale._launch_grid(1, 1)


scale = scale_of(compiler.SourceModule(SCALE, options=["-DEXTRA=10"]))
scale.prepare("Pi")
cubin = compiler.compile(SCALE, options=["-DEXTRA=20"])
from_cubin = scale_of(driver.module_from_buffer(cubin))
parent = compiler.DynamicSourceModule(NESTED).get_function("parent")
ramp = gpuarray.to_gpu(np.arange(1000, dtype=np.float64))
results = {
    "own options": after(lambda values: scale(values, np.int32(1), block=(4, 1, 1))),
    "prepared": after(lambda values: scale.prepared_call((1, 1), (4, 1, 1), values.ptr, 2)),
    "legacy": after(legacy),
    "cubin": after(lambda values: from_cubin(values, np.int32(0), block=(4, 1, 1))),
    "is a cubin": cubin.startswith(b"\x7fELF"),
    "nested": after(lambda values: parent(values, block=(1, 1, 1))),
    "gpuarray": float(gpuarray.sum(2 * ramp + 1).get()),
}
print(json.dumps(results))
