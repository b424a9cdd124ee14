"""Findings and profiles give the lines of Python that made each CUDA call."""

import os
import sys

import pytest
from check_support import check, line_of

# ctypes lets go of the interpreter's lock, as the clients do.
SCRIPT = """\
import ctypes, threading
cuda = ctypes.CDLL("libcuda.so.1")
context, address = ctypes.c_void_p(), ctypes.c_uint64()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)

class Größe:
    def __init__(self):
        cuda.cuMemAlloc_v2(ctypes.byref(address), 64)  # allocates

def schließen():
    yield cuda.cuMemFree_v2(address)  # frees

def work():
    cuda.cuCtxSetCurrent(context)
    Größe()  # constructs
    list(schließen())  # once
    list(schließen())  # twice

thread = threading.Thread(target=work)
thread.start()
thread.join()
"""

# Each version of Python lays its frames out in its own way.
OTHERS = os.environ.get("HEDDLE_TEST_PYTHONS", "").split()


@pytest.mark.parametrize("python", [sys.executable, *OTHERS], ids=["own", *OTHERS])
def test_each_place_has_its_line_function_and_callers(heddle, tmp_path, python):
    script = tmp_path / "数据 🧵.py"
    script.write_text(SCRIPT)
    checked = check(heddle, python, script)
    [error] = checked.errors
    found = {
        tuple((f["function"], f["line"]) for f in place["stack"] if f.get("file") == str(script))
        for place in error["locations"]
    }
    assert found == {
        ((function, line_of(SCRIPT, inner)), ("work", line_of(SCRIPT, outer)))
        for function, inner, outer in [
            ("__init__", "# allocates", "# constructs"),
            ("schließen", "# frees", "# once"),
            ("schließen", "# frees", "# twice"),
        ]
    }, checked.stderr
    assert {place["file"] for place in error["locations"]} == {str(script)}
