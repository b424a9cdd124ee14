"""with_triton.py CASE...: kernels such as Triton's users write, each held to NumPy's result.

Cases whose names start with `buggy` or `failing` are wrong on purpose.
"""

import math
import sys

import heddle
import heddle.triton
import ml_dtypes
import numpy as np
import triton
import triton.language as tl
from heddle import empty, empty_like, to_device, zeros
from numpy.testing import assert_allclose, assert_array_equal
from triton.language.extra import libdevice
from triton.tools.tensor_descriptor import TensorDescriptor

random = np.random.default_rng(7)


def normal(*shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


@triton.jit
def normalise(x, weights, out, width, block: tl.constexpr):
    x += tl.program_id(0) * width
    out += tl.program_id(0) * width
    sums, squares = tl.zeros([block], tl.float32), tl.zeros([block], tl.float32)
    for start in range(0, width, block):
        i = start + tl.arange(0, block)
        part = tl.load(x + i, mask=i < width, other=0).to(tl.float32)
        sums += part
        squares += part * part
    mean = tl.sum(sums) / width
    scale = tl.rsqrt(tl.sum(squares) / width - mean * mean + 1e-5)
    for start in range(0, width, block):
        i = start + tl.arange(0, block)
        part = (tl.load(x + i, mask=i < width) - mean) * scale
        tl.store(out + i, part * tl.load(weights + i, mask=i < width), mask=i < width)


def layer_norm():
    for dtype, error in (np.float16, 1e-3), (ml_dtypes.bfloat16, 8e-3):
        x, weights = normal(9, 1000, dtype=dtype), normal(1000)
        out = empty_like(x)
        normalise[(9,)](to_device(x), to_device(weights), out, 1000, 256)
        x = x.astype(float)
        expected = (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + 1e-5) * weights
        assert_allclose(out.numpy().astype(float), expected, rtol=error, atol=1e-5)


@triton.jit
def attend(q, k, v, out, length, depth: tl.constexpr, tile: tl.constexpr):
    head = tl.program_id(1) * length * depth + tl.arange(0, depth)[None, :]
    rows = tl.program_id(0) * tile + tl.arange(0, tile)
    queries = tl.load(q + head + rows[:, None] * depth)
    peak, mass = tl.full([tile], -float("inf"), tl.float32), tl.zeros([tile], tl.float32)
    total = tl.zeros([tile, depth], tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * tile, tile):
        seen = start + tl.arange(0, tile)
        scores = tl.dot(queries, tl.trans(tl.load(k + head + seen[:, None] * depth))) * 0.125
        scores = tl.where(seen[None, :] <= rows[:, None], scores, -float("inf"))
        higher = tl.maximum(peak, tl.max(scores, 1))
        shrink, weights = tl.exp(peak - higher), tl.exp(scores - higher[:, None])
        values = tl.load(v + head + seen[:, None] * depth)
        total = tl.dot(weights.to(tl.float16), values, total * shrink[:, None])
        peak, mass = higher, mass * shrink + tl.sum(weights, 1)
    tl.store(out + head + rows[:, None] * depth, total / mass[:, None])


def attention():
    q, k, v = normal(3, 2, 192, 64, dtype=np.float16)
    out = empty(q.shape)
    attend[(3, 2)](*map(to_device, (q, k, v)), out, 192, 64, 64)
    weights = np.tril(np.exp(q.astype(float) @ k.astype(float).transpose(0, 2, 1) / 8))
    assert_allclose(out, weights @ v / weights.sum(2, keepdims=True), atol=2e-3)


@triton.jit
def tally(keys, values, counts, sums, halves, peaks, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    key, value = tl.load(keys + i), tl.load(values + i)
    tl.atomic_add(counts + key, 1)
    tl.atomic_max(peaks + key, value, sem="relaxed")
    tl.atomic_add(sums + tl.arange(0, block), value)
    tl.atomic_add(halves + tl.arange(0, block), value.to(tl.float16), sem="relaxed")


def atomics():
    keys = random.integers(0, 16, 4096, np.int32)
    values = random.integers(-50, 50, 4096).astype(np.float32)
    counts, sums, halves = zeros(16, np.int32), zeros(512), zeros(512, np.float16)
    peaks = to_device(np.full(16, -np.inf, np.float32))
    tally[(8,)](to_device(keys), to_device(values), counts, sums, halves, peaks, 512)
    assert_array_equal(counts, np.bincount(keys))
    assert_array_equal(peaks, [values[keys == key].max() for key in range(16)])
    for result in sums, halves:
        assert_array_equal(result, values.reshape(8, 512).sum(0))


@triton.jit
def add_under_lock(rows, total, lock, width: tl.constexpr):
    i = tl.arange(0, width)
    row = tl.load(rows + tl.program_id(0) * width + i)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(total + i, tl.load(total + i) + row)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def lock():
    rows, total = random.integers(0, 99, (20, 256), np.int32), zeros(256, np.int32)
    add_under_lock[(20,)](to_device(rows), total, zeros(1, np.int32), 256)
    assert_array_equal(total, rows.sum(0))


@triton.jit
def chain(scale, shift, next_scale, next_shift):
    return scale * next_scale, shift * next_scale + next_shift


@triton.jit
def rearrange(x, out, size: tl.constexpr):
    i = tl.arange(0, size)
    values = tl.load(x + i)
    tl.store(out + i, tl.cumsum(values))
    tl.store(out + size + i, tl.cumsum(values, reverse=True))
    tl.store(out + 2 * size + i, tl.associative_scan((values % 3 - 1, values), 0, chain)[1])
    tl.store(out + 3 * size + i, tl.sort(values))
    tl.store(out + 4 * size + i, tl.histogram(values, size))
    tl.store(out + 5 * size + i, tl.gather(values, values, 0))
    tl.store(out + 6 * size + i, tl.flip(values, 0) + tl.argmax(values, 0))
    tl.store(out + 7 * size + i, tl.ravel(tl.trans(tl.reshape(values, 16, size // 16))))


def scans():
    for size, warps in (32, 4), (512, 4), (256, 1):
        x, out = random.integers(0, size, size, np.int32), empty((8, size), np.int32)
        rearrange[(1,)](to_device(x), out, size, num_warps=warps)
        state = 0
        expected = [
            x.cumsum(),
            x[::-1].cumsum()[::-1],
            [state := state * (each % 3 - 1) + each for each in x],
            np.sort(x),
            np.bincount(x, minlength=size),
            x[x],
            x[::-1] + x.argmax(),
            x.reshape(16, -1).T.ravel(),
        ]
        assert_array_equal(out, expected)


@triton.jit
def multiply(a, b, c, k, b_down, b_across, tile: tl.constexpr, step: tl.constexpr):
    i, j = tl.arange(0, tile), tl.arange(0, step)
    total = tl.zeros([tile, tile], c.dtype.element_ty)
    for start in range(0, k, step):
        left = tl.load(a + i[:, None] * k + start + j[None, :])
        right = tl.load(b + (start + j[:, None]) * b_down + i[None, :] * b_across)
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + i[:, None] * tile + i[None, :], total)


def products_of(*types, tile=64, **options):
    """Small integers, whose products and sums every type holds exactly."""
    for operand, result in types:
        a, b = random.integers(-3, 4, (tile, 256)), random.integers(-3, 4, (256, tile))
        for right in to_device(b, operand), to_device(b.T, operand).T:
            c = empty((tile, tile), result)
            multiply[(1,)](
                to_device(a, operand), right, c, 256, *right.stride(), tile, 32, **options
            )
            assert_array_equal(c, a @ b)


def products():
    products_of(("f2", "f2"), (ml_dtypes.bfloat16, "f4"), ("f4", "f4"), ("i1", "i4"), ("f8", "f8"))
    products_of(("f2", "f4"), tile=16)


def fp8():
    products_of((ml_dtypes.float8_e4m3fn, "f4"), (ml_dtypes.float8_e5m2, "f4"))
    x = 20 * normal(1024)
    for dtype in ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2:
        narrow, wide = empty(1024, dtype), empty(1024)
        convert[(1,)](to_device(x), narrow, 1024)
        convert[(1,)](narrow, wide, 1024)
        assert_array_equal(wide, x.astype(dtype).astype(np.float32))


def clusters():
    products_of(("f2", "f4"), tile=128, num_ctas=2)


@triton.jit
def convert(source, target, size: tl.constexpr):
    i = tl.arange(0, size)
    tl.store(target + i, tl.load(source + i).to(target.dtype.element_ty))


@triton.jit
def multiply_tiles(a, b, c, k, apart: tl.constexpr):
    row, column = tl.program_id(0) * 128, tl.program_id(1) * 64
    total = tl.zeros([128, 64], tl.float32)
    for start in tl.range(0, k, 64, warp_specialize=apart):
        total = tl.dot(a.load([row, start]), b.load([column, start]).T, total)
    c.store([row, column], total)


@triton.jit
def describe_and_multiply(a, b, c, m, n, k, apart: tl.constexpr):
    multiply_tiles(
        tl.make_tensor_descriptor(a, [m, k], [k, 1], [128, 64]),
        tl.make_tensor_descriptor(b, [n, k], [k, 1], [64, 64]),
        tl.make_tensor_descriptor(c, [m, n], [n, 1], [128, 64]),
        k,
        apart,
    )


def tiled_product(launch):
    a, b = random.integers(-3, 4, (200, 272)), random.integers(-3, 4, (112, 272))
    c = empty((200, 112))
    launch(to_device(a, "f2"), to_device(b, "f2"), c)
    assert_array_equal(c, a @ b.T)


def host_descriptors():
    def launch(*arrays):
        tiles = [128, 64], [64, 64], [128, 64]
        multiply_tiles[(2, 2)](*map(TensorDescriptor.from_tensor, arrays, tiles), 272, False)

    tiled_product(launch)


def device_descriptors(apart=False):
    tiled_product(lambda *arrays: describe_and_multiply[(2, 2)](*arrays, 200, 112, 272, apart))


def specialised_warps():
    device_descriptors(apart=True)


@triton.jit
def functions(x, out, size: tl.constexpr):
    i = tl.arange(0, size)
    value = tl.load(x + i)
    tl.store(out + i, tl.sigmoid(value) + tl.erf(value) + tl.sin(value))
    tl.store(out + size + i, libdevice.tanh(value) + libdevice.pow(tl.abs(value), 1.5))
    tl.store(out + 2 * size + i, tl.log(tl.sqrt(value * value + 1)) + tl.floor(value))
    tl.store(out + 3 * size + i, tl.rand(5, i))


def philox(seed, counters):
    """The first word of Philox 4x32-10, as Salmon and others define it."""
    a, b, c, d = counters.astype(np.uint64), 0, np.uint64(0), 0
    for turn in range(10):
        first, second, low = 0xD2511F53 * a, 0xCD9E8D57 * c, 0xFFFFFFFF
        keys = (seed + turn * 0x9E3779B9) & low, (turn * 0xBB67AE85) & low
        a, b, c, d = (
            second >> 32 ^ b ^ keys[0],
            second & low,
            first >> 32 ^ d ^ keys[1],
            first & low,
        )
    return a.astype(np.uint32)


@triton.jit
def draw(out, size: tl.constexpr):
    tl.store(out + tl.arange(0, size), tl.randint(5, tl.arange(0, size)))


def mathematics():
    x, out, drawn = normal(1024), empty((4, 1024)), empty(1024, np.uint32)
    functions[(1,)](to_device(x), out, 1024)
    expected = [
        1 / (1 + np.exp(-x)) + np.vectorize(math.erf)(x) + np.sin(x),
        np.tanh(x) + abs(x) ** 1.5,
        np.log(np.hypot(x, 1)) + np.floor(x),
    ]
    assert_allclose(out[:3], expected, atol=1e-5)
    assert np.histogram(out[3], 4, (0, 1))[0].min() > 200
    draw[(1,)](drawn, 1024)
    assert_array_equal(drawn, philox(5, np.arange(1024)))


@triton.jit
def descend(weights, speeds, slopes, steps, count, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    speed = tl.load(speeds + i, mask=i < count) // 2 + tl.load(slopes + i, mask=i < count)
    tl.store(speeds + i, speed, mask=i < count)
    tl.store(weights + i, tl.load(weights + i, mask=i < count) - speed, mask=i < count)
    step = steps + tl.program_id(0)
    tl.store(step, tl.load(step) + 1)


@triton.jit
def fill_and_raise(gaps, peaks, block: tl.constexpr):
    i = tl.arange(0, block)
    tl.store(gaps + i, 5, mask=tl.load(gaps + i) == 0)
    tl.store(peaks + i, 5, mask=tl.load(peaks + i) < 5)


def in_place():
    """With more threads than elements, Triton has several threads load each, and one store it."""
    for count, block in (40, 16), (128, 64), (1000, 512), (1024, 512):
        weights, speeds, slopes = random.integers(0, 99, (3, count), np.int32)
        steps = zeros(triton.cdiv(count, block), np.int32)
        arrays = [*map(to_device, (weights, speeds, slopes))]
        descend[steps.shape](*arrays, steps, count, block)
        assert_array_equal(arrays[0], weights - speeds // 2 - slopes)
        assert_array_equal(steps, 1)
    for block in 1, 16, 64:
        values = np.arange(block, dtype=np.int32)
        gaps, peaks = to_device(values), to_device(values)
        fill_and_raise[(1,)](gaps, peaks, block)
        assert_array_equal(gaps, np.where(values == 0, 5, values))
        assert_array_equal(peaks, np.maximum(values, 5))


@triton.jit
def count_plainly(keys, counts, size: tl.constexpr):
    at = counts + tl.load(keys + tl.arange(0, size))
    tl.store(at, tl.load(at) + 1)  # the count


def buggy_count():
    count_plainly[(1,)](to_device(np.arange(32) // 2), zeros(16), 32)


@triton.jit
def take_ticket(counter, tickets, size: tl.constexpr):
    ticket = tl.load(counter)  # the ticket
    tl.store(counter, ticket + 1)
    tl.store(tickets + tl.arange(0, size), ticket)


def buggy_maximum():
    @triton.jit
    def scatter_maximum(peaks, places, values):
        i = tl.arange(0, 128)
        peak, value = peaks + tl.load(places + i), tl.load(values + i)
        tl.store(peak, value, mask=value > tl.load(peak))  # the maximum

    places, values = np.arange(128, dtype=np.int32) % 32, np.ones(128, np.int32)
    scatter_maximum[(1,)](zeros(32, np.int32), to_device(places), to_device(values))


def buggy_ticket():
    take_ticket[(1,)](zeros(1), empty(128), 128)


SIZES = [triton.Config({"block": block}) for block in (128, 512)]


@triton.autotune(SIZES, key=["count"], restore_value=["x"], reset_to_zero=["total"])
@triton.jit
def double_and_add(x, total, count, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    doubled = 2 * tl.load(x + i, mask=i < count, other=0)
    tl.store(x + i, doubled, mask=i < count)
    tl.atomic_add(total, tl.sum(doubled))


def tuning():
    x, total = to_device(np.arange(1000), np.int32), zeros(1, np.int32)
    double_and_add[lambda config: (triton.cdiv(1000, config["block"]),)](x, total, 1000)
    assert_array_equal(x, 2 * np.arange(1000))
    assert_array_equal(total, [999000])
    assert double_and_add.configs_timings.keys() == set(SIZES)
    assert triton.testing.do_bench(lambda: convert[(1,)](x, x, 512), warmup=1, rep=1) > 0


@triton.jit(debug=True)
def confide(x, limit):
    values = tl.load(x + tl.arange(0, 2))
    tl.device_print("value", values)
    tl.device_assert(values < limit, "too large")  # the assertion


def printing():
    confide[(1,)](to_device([1.5, 2.5], "f4"), 3, num_warps=1)
    heddle.synchronize()


def failing_assertion():
    confide[(1,)](to_device([1.5, 2.5], "f4"), 2, num_warps=1)
    heddle.synchronize()


@triton.jit
def fetch(source, i, end):
    return tl.load(source + i + 1, mask=i < end, other=0)  # the read


@triton.jit
def shift(source, sums, end, block: tl.constexpr):
    values = fetch(source, tl.program_id(0) * block + tl.arange(0, block), end)  # the call
    tl.store(sums + tl.program_id(0), tl.sum(values))  # the sum


def shifted(end=4095):
    sums = empty(4)
    shift[(4,)](to_device(np.ones(4096, "f4")), sums, end, 1024)
    assert_array_equal(sums[:3], 1024)


def buggy_overrun():
    shifted(4096)


@triton.jit
def accumulate(x, total, size: tl.constexpr):
    part = tl.sum(tl.load(x + tl.program_id(0) * size + tl.arange(0, size)))  # the part
    tl.store(total, tl.load(total) + part)  # the update


def buggy_race():
    accumulate[(4,)](to_device(normal(1024)), zeros(1), 256)


def buggy_unwritten():
    total = zeros(1)
    accumulate[(1,)](empty(256), total, 256)
    total.numpy()


def buggy_operand():
    a = zeros((64, 256), "f2")
    multiply[(1,)](a, zeros((255, 64), "f2"), empty((64, 64)), 256, 64, 1, 64, 32)


if __name__ == "__main__":
    triton.set_allocator(heddle.triton.allocate)
    for case in sys.argv[1:]:
        globals()[case]()
        print(case, "is right", flush=True)
