"""cupy_tour.py PART...: uses each part of CuPy, and holds the results to NumPy's."""

import sys

import cupy as cp
import cupyx.jit
import cupyx.scipy.sparse
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(1)
VECTOR = RANDOM.standard_normal(5000).astype(np.float32)
MATRIX = RANDOM.standard_normal((24, 24)) + 8 * np.eye(24)


def elementwise():
    x = cp.asarray(VECTOR)
    assert_allclose((cp.exp(x[::2]) + 1).get(), np.exp(VECTOR[::2]) + 1, rtol=1e-6)
    square = cp.ElementwiseKernel("T x", "T y", "y = x * x", "square")
    assert_array_equal(square(x).get(), VECTOR * VECTOR)


def reduction():
    whole = (100 * VECTOR).astype(np.int32).reshape(50, 100)
    assert_array_equal(cp.asarray(whole).sum(axis=0).get(), whole.sum(axis=0))


def scatter():
    x = cp.zeros(3, cp.float16)
    cp.add.at(x, cp.asarray([2, 2, 0]), 1)
    assert_array_equal(x.get(), [1, 0, 2])


def mask():
    x = cp.asarray(VECTOR)
    assert_array_equal(cp.nonzero(x > 0)[0].get(), np.nonzero(VECTOR > 0)[0])


def cub():
    x = cp.asarray(VECTOR)
    assert (float(x.max()), int(x.argmin())) == (VECTOR.max(), VECTOR.argmin())
    assert_allclose(x.cumsum().get(), VECTOR.cumsum(dtype=float), atol=1e-3)


def thrust():
    x = cp.asarray(VECTOR)
    assert_array_equal(cp.sort(x).get(), np.sort(VECTOR))
    assert_array_equal(cp.argsort(x).get(), np.argsort(VECTOR, kind="stable"))


def raw():
    source = "template <int n> __global__ void times(int* x) { x[threadIdx.x] *= n; }"
    module = cp.RawModule(code=source, name_expressions=["times<3>"])
    x = cp.asarray(np.arange(40, dtype=np.int32))
    module.get_function("times<3>")((1,), (40,), (x,))
    assert_array_equal(x.get(), 3 * np.arange(40))


def nvcc():
    source = 'extern "C" __global__ void count(int* x) { x[threadIdx.x] = threadIdx.x; }'
    for options in (), ("-dc",):
        x = cp.empty(40, cp.int32)
        cp.RawKernel(source, "count", options, backend="nvcc")((1,), (40,), (x,))
        assert_array_equal(x.get(), np.arange(40))


@cupyx.jit.rawkernel()
def reverse(x):
    tile = cupyx.jit.shared_memory(cp.float32, 64)
    tile[cupyx.jit.threadIdx.x] = x[cupyx.jit.threadIdx.x]
    cupyx.jit.syncthreads()
    x[cupyx.jit.threadIdx.x] = tile[63 - cupyx.jit.threadIdx.x]


def jit():
    x = cp.asarray(VECTOR[:64])
    reverse[1, 64](x)
    assert_array_equal(x.get(), VECTOR[63::-1])


def matmul():
    a = cp.asarray(MATRIX)
    assert_allclose((a @ a.T).get(), MATRIX @ MATRIX.T, atol=1e-12)


def fft():
    assert_allclose(cp.fft.fft2(cp.asarray(MATRIX)).get(), np.fft.fft2(MATRIX), atol=1e-10)


def linalg():
    a = cp.asarray(MATRIX)
    assert_allclose(cp.linalg.solve(a, a[0]).get(), np.linalg.solve(MATRIX, MATRIX[0]))
    assert_allclose(cp.linalg.svd(a)[1].get(), np.linalg.svd(MATRIX)[1])
    assert_allclose(cp.linalg.eigh(a)[0].get(), np.linalg.eigh(MATRIX)[0])
    assert_allclose(abs(cp.linalg.qr(a)[1].get()), abs(np.linalg.qr(MATRIX)[1]), atol=1e-12)


def random():
    for generator in cp.random.RandomState(1), cp.random.default_rng(1):
        sample = generator.standard_normal(4096).get()
        assert abs(sample.mean()) < 0.1
        assert abs(sample.std() - 1) < 0.1


def sparse():
    dense = np.where(abs(MATRIX) > 1, MATRIX, 0)
    a = cupyx.scipy.sparse.csr_matrix(cp.asarray(dense))
    assert_allclose((a @ cp.asarray(MATRIX[0])).get(), dense @ MATRIX[0])
    assert_allclose((a @ a.T).toarray().get(), dense @ dense.T, atol=1e-12)


def graph():
    with cp.cuda.Stream(non_blocking=True) as stream:
        x = cp.asarray(VECTOR)
        stream.begin_capture()
        x += x * x
        twice = stream.end_capture()
        twice.launch()
        twice.launch()
        once = VECTOR + VECTOR * VECTOR
        assert_array_equal(x.get(), once + once * once)


def pool():
    memory = cp.get_default_memory_pool()
    before = memory.used_bytes()
    x = cp.empty(1000, cp.uint8)
    assert memory.used_bytes() == before + 1024
    del x
    assert memory.used_bytes() == before


for part in sys.argv[1:]:
    globals()[part]()
    print(part)
