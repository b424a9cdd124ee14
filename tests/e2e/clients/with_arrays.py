"""Holds the `heddle` package's device arrays to NumPy's. It needs two devices."""

import ctypes
import gc
import sys
from types import SimpleNamespace

import heddle
import numpy as np
import pytest
from numpy.testing import assert_array_equal

driver = ctypes.CDLL("libcuda.so.1")
VIEWS = [
    np.s_[...],
    np.s_[1],
    np.s_[-1, 2, 1, ...],
    np.s_[1:, ::2, 1:4],
    np.s_[..., 2],
    np.s_[:, None, 1:3],
    np.s_[::2, ::3, ::2],
    np.s_[2:2],
    np.s_[:, 7:99],
]


def is_allocated(address):
    return driver.cuMemGetAddressRange_v2(None, None, ctypes.c_void_p(address)) == 0


def round_trips():
    whole = np.arange(24).reshape(2, 3, 4)
    record = np.array([(1, 2.5)], [("a", "i2"), ("b", "f8")])
    for values in *(whole.astype(t) for t in ("?", "u1", "f2", ">i4", "c16")), whole.T, 2.5, record:
        array = heddle.to_device(values)
        assert array.dtype == np.asarray(values).dtype.newbyteorder("=")
        assert (array.shape, array.is_contiguous()) == (np.shape(values), True)
        assert_array_equal(array.numpy(), values)
    assert heddle.empty((3, 0)).numpy().shape == (3, 0)
    assert_array_equal(heddle.zeros_like(whole).reshape(4, -1), np.zeros((4, 6)))


def views():
    values = np.arange(60, dtype="i2").reshape(3, 4, 5)
    for order in (0, 1, 2), (2, 1, 0), (1, 2, 0):
        for key in VIEWS:
            host, device = values.copy(), heddle.to_device(values)
            mirror, view = host.transpose(order)[key], device.permute(*order)[key]
            assert (view.shape, view.is_contiguous()) == (mirror.shape, mirror.flags.c_contiguous)
            assert_array_equal(view, mirror)
            assert_array_equal(view.clone(), mirror)
            fresh = np.asarray(-mirror)
            for source, expected in (fresh, fresh), (7, 7), (heddle.to_device(fresh), fresh):
                view.copy_(source)
                mirror[...] = expected
                assert_array_equal(device, host)
            view.zero_()
            mirror[...] = 0
            assert_array_equal(device, host)

    square = heddle.to_device(values[0, :, :4])
    assert (square.T.strides, square.T.stride(), square.stride(0)) == ((2, 8), (1, 4), 4)
    assert_array_equal(square.copy_(square.T), values[0, :, :4].T)
    # Under `heddle check`, reading the unwritten bytes in between would be a finding.
    assert_array_equal(heddle.empty((64, 64))[::2, ::2].zero_(), 0)


def interface():
    whole = heddle.to_device(np.arange(12, dtype="f4").reshape(3, 4))
    described = whole[1:, ::2].__cuda_array_interface__
    assert (described["shape"], described["strides"]) == ((2, 2), (16, 8))
    assert (described["typestr"], described["data"]) == ("<f4", (whole.data_ptr() + 16, False))
    assert whole.__cuda_array_interface__["strides"] is None
    foreign = SimpleNamespace(__cuda_array_interface__=described)
    assert_array_equal(heddle.from_cuda_array(foreign), [[4, 6], [8, 10]])
    described["strides"] = 16, -8
    pytest.raises(ValueError, heddle.from_cuda_array, foreign).match("reversed")


def lifetimes():
    heddle.set_device(1)
    view = heddle.to_device([1, 2, 3])[1:]
    address = view.data_ptr()
    heddle.set_device(0)
    assert_array_equal(view.clone(), [2, 3])
    assert (is_allocated(address), heddle.current_device()) == (True, 0)
    del view
    gc.collect()
    assert not is_allocated(address)


def refusals():
    array = heddle.zeros((2, 3))
    for kind, phrase, action in [
        (ValueError, "negative", lambda: heddle.empty((2, -1))),
        (TypeError, "cannot hold", lambda: heddle.to_device([None])),
        (heddle.CudaError, "OUT_OF_MEMORY", lambda: heddle.empty(1 << 50)),
        (MemoryError, "no device has", lambda: heddle.empty(1 << 62)),
        (ValueError, "no device 2", lambda: heddle.set_device(2)),
        (IndexError, "outside", lambda: array[2]),
        (IndexError, "too many", lambda: array[0, 0, 0]),
        (IndexError, "backward", lambda: array[::-1]),
        (TypeError, "as indices", lambda: array[[0, 1]]),
        (ValueError, "contiguous", lambda: array.T.reshape(6)),
        (ValueError, "reshape", lambda: array.reshape(4)),
        (ValueError, "order", lambda: array.permute(0, 0)),
        (ValueError, "cannot copy", lambda: array.copy_(array.T)),
        (TypeError, "to_device", lambda: heddle.from_cuda_array([1])),
    ]:
        pytest.raises(kind, action).match(phrase)


globals()[sys.argv[1]]()
