"""In Triton's kernels several threads hold one element, and what they do with it is no race."""

import sys

import pytest
from check_support import check

KERNEL = """.version 8.0
.target sm_90
.address_size 64
.extern .shared .align 16 .b8 global_smem[];
.visible .entry tile(.param .u64 POINTER x) .reqntid 64 {
  .reg .pred first, more;
  .reg .b32 t, v, row, at;
  .reg .b64 p, own;
  ld.param.b64 p, [x];
  mov.u32 t, %tid.x;
  setp.eq.b32 first, t, 0;
  mad.wide.u32 own, t, 4, p;
  mov.u32 v, 7;
  mov.u32 at, global_smem;
  BODY
  ret;
}"""
LAUNCH = """
import ctypes, heddle, sys
from ctypes import byref, c_void_p
array, driver = heddle.zeros(65), ctypes.CDLL("libcuda.so.1")
module, kernel, address = c_void_p(), c_void_p(), c_void_p(array.data_ptr())
assert driver.cuModuleLoadData(byref(module), sys.argv[1].encode()) == 0
assert driver.cuModuleGetFunction(byref(kernel), module, b"tile") == 0
arguments = byref(c_void_p(ctypes.addressof(address)))
blocks = int(sys.argv[2])
assert driver.cuLaunchKernel(kernel, blocks, 1, 1, 64, 1, 1, 128, None, arguments, None) == 0
heddle.synchronize()
"""
TRITON, NVCC = ".ptr .global .align 1", ".ptr .align 1"
UPDATE = "ld.global.b32 v, [p]; add.s32 v, v, 1; @first st.global.b32 [p], v;"
# Of threads that offer the same value, only the first to run stores it.
MAXIMUM = """ld.global.b32 row, [p]; setp.gt.s32 more, v, row; and.pred first, first, more;
  @first st.global.b32 [p], v;"""
ONE_IN_EACH_WARP = "rem.u32 row, t, 32; setp.eq.b32 first, row, 1;"
MATRIX = """and.b32 row, t, 7; mad.lo.u32 at, row, 16, at;
  stmatrix.sync.aligned.m8n8.x1.shared.b16 [at], {v};"""
CASES = {
    "update": (TRITON, UPDATE, 1, set()),
    "update-at-an-offset": (TRITON, UPDATE.replace("[p]", "[p + 8]"), 1, set()),
    "update-by-nvcc": (NVCC, UPDATE, 1, {"data-race"}),
    "update-by-two-blocks": (TRITON, UPDATE, 2, {"data-race"}),
    "update-that-all-use": (TRITON, UPDATE + "st.global.b32 [own + 4], v;", 1, {"data-race"}),
    "update-by-a-warp": (TRITON, "setp.lt.u32 first, t, 32;" + UPDATE, 1, {"data-race"}),
    "maximum": (TRITON, MAXIMUM, 1, set()),
    "maximum-by-two-warps": (TRITON, ONE_IN_EACH_WARP + MAXIMUM, 1, {"data-race"}),
    "copies": (TRITON, "st.shared.b32 [at], v;", 1, set()),
    "copies-by-nvcc": (NVCC, "st.shared.b32 [at], v;", 1, {"same-value"}),
    "different-values": (TRITON, "st.shared.b32 [at], t;", 1, {"data-race"}),
    "copies-of-a-matrix": (TRITON, MATRIX, 1, set()),
}


@pytest.mark.parametrize(("pointer", "body", "blocks", "rules"), CASES.values(), ids=CASES)
def test_replicas(heddle, pointer, body, blocks, rules):
    text = KERNEL.replace("POINTER", pointer).replace("BODY", body)
    checked = check(heddle, sys.executable, "-c", LAUNCH, text, blocks)
    assert (checked.report["exit_status"], checked.report["launches"]) == (0, 1), checked.stderr
    assert {finding["rule"] for finding in checked.findings} == rules, checked.stderr
