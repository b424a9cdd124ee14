"""load_image.py FILE [BYTES] loads an image, padded with spaces to that size, and launches its
kernel `k`. It prints the name of the status. Its memory and CPU time are capped."""

import ctypes
import resource
import sys
from pathlib import Path

resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()


def load():
    if len(sys.argv) == 2:
        return cuda.cuModuleLoad(ctypes.byref(module), sys.argv[1].encode())
    text = Path(sys.argv[1]).read_bytes().ljust(int(sys.argv[2]))
    return cuda.cuModuleLoadData(ctypes.byref(module), text)


status = (
    cuda.cuInit(0)
    or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    or cuda.cuCtxSetCurrent(context)
    or load()
    or cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"k")
    or cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None)
    or cuda.cuCtxSynchronize()
)
name = ctypes.c_char_p()
cuda.cuGetErrorName(status, ctypes.byref(name))
print(name.value.decode())
