"""Arrays in device memory, which need NumPy and the driver and nothing else.

They do no arithmetic. Their methods have PyTorch's names, since Triton and its users call those.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from ctypes import c_void_p
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from heddle import _cuda, _strided

if TYPE_CHECKING:
    from types import EllipsisType

    from numpy.typing import ArrayLike, DTypeLike, NDArray

    Index = int | slice | EllipsisType | None

_LEGACY_STREAM = 1


def _packed(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _as_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    return tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))


@dataclass(frozen=True, eq=False)
class DeviceArray:
    """Made by `to_device`, `empty` and their like. Its memory lasts as long as any view of it."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    strides: tuple[int, ...]
    """In bytes, as in NumPy. `stride()` counts elements."""
    _address: int = field(repr=False)
    _context: c_void_p = field(repr=False)
    _owner: object = field(repr=False)

    def data_ptr(self) -> int:
        return self._address

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "strides": None if self.is_contiguous() else self.strides,
            "data": (self._address if self.numel() else 0, False),
            "stream": _LEGACY_STREAM,
        }

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def numel(self) -> int:
        return math.prod(self.shape)

    def element_size(self) -> int:
        return self.dtype.itemsize

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    @overload
    def stride(self) -> tuple[int, ...]: ...
    @overload
    def stride(self, axis: int) -> int: ...
    def stride(self, axis: int | None = None) -> int | tuple[int, ...]:
        """In elements, of one axis or of all."""
        strides = tuple(step // self.dtype.itemsize for step in self.strides)
        return strides if axis is None else strides[axis]

    def is_contiguous(self) -> bool:
        axes = zip(self.shape, self.strides, _packed(self.shape, self.dtype.itemsize), strict=True)
        return self.numel() == 0 or all(size == 1 or step == tight for size, step, tight in axes)

    def __getitem__(self, key: Index | tuple[Index, ...]) -> DeviceArray:
        """A view, by NumPy's basic indexing with steps that go forward."""
        keys = list(key) if isinstance(key, tuple) else [key]
        if not any(each is ... for each in keys):
            keys.append(...)
        rest = self.ndim - sum(each is not None and each is not ... for each in keys)
        if rest < 0 or sum(each is ... for each in keys) > 1:
            raise IndexError(f"too many indices for the shape {self.shape}")
        old = iter(zip(self.shape, self.strides, strict=True))
        axes: list[tuple[int, int]] = []
        address = self._address
        for each in keys:
            if each is ...:
                axes += [next(old) for _ in range(rest)]
            elif each is None:
                axes.append((1, self.dtype.itemsize))
            elif isinstance(each, slice):
                size, step = next(old)
                chosen = range(size)[each]
                if chosen.step < 0:
                    raise IndexError("a slice of a device array cannot go backward")
                address += chosen.start * step
                axes.append((len(chosen), chosen.step * step))
            elif isinstance(each, int | np.integer) and not isinstance(each, bool):
                size, step = next(old)
                if not -size <= each < size:
                    raise IndexError(f"index {each} is outside an axis of size {size}")
                address += int(each) % size * step
            else:
                raise TypeError("a device array takes integers, slices, None and ... as indices")
        shape, strides = tuple(size for size, _ in axes), tuple(step for _, step in axes)
        return replace(self, shape=shape, strides=strides, _address=address)

    def permute(self, *axes: int) -> DeviceArray:
        """A view with the axes in this order."""
        if sorted(axes) != list(range(self.ndim)):
            raise ValueError(f"{axes} is not an order of {self.ndim} axes")
        shape, strides = (tuple(old[axis] for axis in axes) for old in (self.shape, self.strides))
        return replace(self, shape=shape, strides=strides)

    @property
    def T(self) -> DeviceArray:
        return self.permute(*reversed(range(self.ndim)))

    def reshape(self, *shape: int | Sequence[int]) -> DeviceArray:
        """A view of a contiguous array. One size may be -1."""
        if not self.is_contiguous():
            raise ValueError("only a contiguous array can be reshaped; use clone() first")
        sizes = tuple(size for part in shape for size in _as_shape(part))
        sizes = np.broadcast_to(False, self.numel()).reshape(sizes).shape
        return replace(self, shape=sizes, strides=_packed(sizes, self.dtype.itemsize))

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, once the default stream's work has ended."""
        # With its axes in the device's order, a transposed array is still one copy.
        order = sorted(range(self.ndim), key=lambda axis: -self.strides[axis])
        result = np.empty([self.shape[axis] for axis in order], self.dtype)
        result = result.transpose([order.index(axis) for axis in range(self.ndim)])
        self._copy(_on_host(result), self._side())
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def copy_(self, source: DeviceArray | ArrayLike) -> DeviceArray:
        """Takes the values of a device array of this shape and type, or of anything on the host
        that NumPy would assign to such an array."""
        if not isinstance(source, DeviceArray):
            values = np.broadcast_to(np.asarray(source, self.dtype), self.shape)
            values = np.asarray(values, order="C")
            self._copy(self._side(), _on_host(values))
        elif (source.shape, source.dtype) != (self.shape, self.dtype):
            raise ValueError(f"cannot copy {source} to {self}; convert it with NumPy")
        else:
            apart = source.clone() if self._may_overlap(source) else source
            self._copy(self._side(), apart._side())
        return self

    def clone(self) -> DeviceArray:
        """A contiguous copy on the same device."""
        with _cuda.within(self._context):
            return empty_like(self).copy_(self)

    def zero_(self) -> DeviceArray:
        with _cuda.within(self._context):
            _strided.clear(self.shape, self.dtype.itemsize, self._side())
        return self

    def _side(self) -> _strided.Side:
        return _strided.Side(_strided.DEVICE, self._address, self.strides)

    def _copy(self, target: _strided.Side, source: _strided.Side) -> None:
        with _cuda.within(self._context):
            _strided.copy(self.shape, self.dtype.itemsize, target, source)

    def _end(self) -> int:
        last = sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True))
        return self._address + last + self.dtype.itemsize

    def _may_overlap(self, other: DeviceArray) -> bool:
        return self.numel() > 0 and self._address < other._end() and other._address < self._end()


def _on_host(array: NDArray[Any]) -> _strided.Side:
    return _strided.Side(_strided.HOST, array.ctypes.data, array.strides)


def empty(shape: int | Sequence[int], dtype: DTypeLike = "float32") -> DeviceArray:
    """An array that nothing has written, on the current device."""
    sizes, element = _as_shape(shape), np.dtype(dtype).newbyteorder("=")
    if any(size < 0 for size in sizes):
        raise ValueError(f"the shape {sizes} has a negative size")
    if element.hasobject or element.itemsize == 0 or element.shape:
        raise TypeError(f"a device array cannot hold the type {element}")
    memory = _cuda.Allocation(math.prod(sizes) * element.itemsize)
    strides = _packed(sizes, element.itemsize)
    return DeviceArray(sizes, element, strides, memory.data_ptr(), memory.context, memory)


def zeros(shape: int | Sequence[int], dtype: DTypeLike = "float32") -> DeviceArray:
    return empty(shape, dtype).zero_()


def empty_like(model: DeviceArray | NDArray[Any], dtype: DTypeLike | None = None) -> DeviceArray:
    return empty(model.shape, model.dtype if dtype is None else dtype)


def zeros_like(model: DeviceArray | NDArray[Any], dtype: DTypeLike | None = None) -> DeviceArray:
    return empty_like(model, dtype).zero_()


def to_device(values: ArrayLike, dtype: DTypeLike | None = None) -> DeviceArray:
    """A contiguous copy of anything that `numpy.asarray` takes."""
    array = np.asarray(values, dtype)
    return empty_like(array).copy_(array)


def from_cuda_array(array: Any) -> DeviceArray:
    """A view of another library's array on the current device, once its stream's work has ended."""
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is None:
        raise TypeError(f"{type(array).__name__} has no __cuda_array_interface__; use to_device")
    shape, dtype = _as_shape(interface["shape"]), np.dtype(interface["typestr"])
    strides = tuple(interface.get("strides") or _packed(shape, dtype.itemsize))
    axes = zip(shape, strides, strict=True)
    is_plain = all(step > 0 and step % dtype.itemsize == 0 for size, step in axes if size > 1)
    if interface.get("mask") is not None or not (is_plain or 0 in shape):
        raise ValueError("a masked, reversed or broadcast array needs a contiguous copy first")
    context = _cuda.current_context()
    if interface.get("stream") is not None:
        _cuda.call("cuStreamSynchronize", c_void_p(interface["stream"]))
    return DeviceArray(shape, dtype, strides, interface["data"][0], context, array)
