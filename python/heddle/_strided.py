"""Copies and fills that touch a strided array's elements, and none of the bytes between them."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Iterator, Sequence
from ctypes import byref, c_int, c_size_t, c_void_p
from typing import NamedTuple

from heddle._cuda import call

HOST, DEVICE = 1, 2


class Side(NamedTuple):
    """Where one side's elements are. No two overlap, and no stride is negative."""

    memory: int
    address: int
    strides: Sequence[int]


class _Rows(NamedTuple):
    addresses: list[int]
    pitches: Sequence[int]
    width: int
    height: int


class _End(ctypes.Structure):
    _fields_ = (
        ("x", c_size_t),
        ("y", c_size_t),
        ("memory", c_int),
        ("host", c_void_p),
        ("device", c_void_p),
        ("array", c_void_p),
        ("pitch", c_size_t),
    )


class _Copy2D(ctypes.Structure):
    _fields_ = (("source", _End), ("target", _End), ("width", c_size_t), ("height", c_size_t))


def _rows(shape: Sequence[int], itemsize: int, *sides: Side) -> Iterator[_Rows]:
    """As few sets of evenly spaced rows as cover the elements, alike on every side."""
    if 0 in shape:
        return
    by_axis = zip(*(side.strides for side in sides), strict=True)
    axes = sorted((steps, size) for steps, size in zip(by_axis, shape, strict=True) if size > 1)
    # The bytes of an element are the first axis. Each axis that continues the last joins it.
    joined = [((1,) * len(sides), itemsize)]
    for steps, size in axes:
        inner, count = joined[-1]
        if steps == tuple(step * count for step in inner):
            joined[-1] = inner, count * size
        else:
            joined.append((steps, size))
    (_, width), *outer = joined
    pitches, height = outer.pop(0) if outer else ((width,) * len(sides), 1)
    for index in itertools.product(*(range(size) for _, size in outer)):
        addresses = [
            side.address + sum(i * steps[n] for i, (steps, _) in zip(index, outer, strict=True))
            for n, side in enumerate(sides)
        ]
        yield _Rows(addresses, pitches, width, height)


def copy(shape: Sequence[int], itemsize: int, target: Side, source: Side) -> None:
    for (to, start), (to_pitch, pitch), width, height in _rows(shape, itemsize, target, source):
        if height == 1:
            name = {HOST: "H", DEVICE: "D"}
            function = f"cuMemcpy{name[source.memory]}to{name[target.memory]}_v2"
            call(function, c_void_p(to), c_void_p(start), c_size_t(width))
        else:
            reading = _End(memory=source.memory, host=start, device=start, pitch=pitch)
            writing = _End(memory=target.memory, host=to, device=to, pitch=to_pitch)
            call("cuMemcpy2DUnaligned_v2", byref(_Copy2D(reading, writing, width, height)))


def clear(shape: Sequence[int], itemsize: int, target: Side) -> None:
    for [start], [pitch], width, height in _rows(shape, itemsize, target):
        sizes = c_size_t(width), c_size_t(height)
        call("cuMemsetD2D8_v2", c_void_p(start), c_size_t(pitch), 0, *sizes)
