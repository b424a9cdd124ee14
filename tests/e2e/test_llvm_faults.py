"""The JIT steers round LLVM's faults. These tests only compile for AVX-512, so any x86 will do."""

import platform
import re
import subprocess

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="they are in x86's back end")

PROLOGUE = """
.version 8.0
.target sm_90
.address_size 64
.entry kernel(.param .u64 data, .param .u32 count) {
  .reg .b32 %r<6>;
  .reg .b64 %d<3>;
  .reg .pred %p<4>;
  ld.param.u64 %d0, [data];
  mov.u32 %r0, %tid.x;
  mul.wide.u32 %d1, %r0, 4;
  add.u64 %d2, %d0, %d1;
  ld.global.u32 %r1, [%d2];
  ld.global.u32 %r2, [%d2+512];
"""


@pytest.fixture
def assembly(heddle, tmp_path):
    def compile_body(body):
        ptx = tmp_path / "kernel.ptx"
        ptx.write_text(PROLOGUE + body + "}\n")
        command = [heddle.path.parents[1] / "tools/inspect", "asm", ptx, "kernel", "128"]
        env = {"HEDDLE_JIT_CPU": "sapphirerapids"}
        return subprocess.check_output(command, text=True, env=env, timeout=300)

    return compile_body


@pytest.mark.parametrize("otherwise", ["%r1", "%r2"])
def test_ternary_logic_takes_no_mask(assembly, otherwise):
    code = assembly(f"""
      mul.lo.u32 %r1, %r1, %r1;
      mul.lo.u32 %r2, %r2, %r2;
      lop3.b32 %r3, 0x0ff00ff0, %r1, %r2, 0xca;
      setp.lt.u32 %p0, %r1, 99;
      selp.b32 %r3, %r3, {otherwise}, %p0;
      st.global.u32 [%d2], %r3;
    """)
    assert "vpternlog" in code
    assert not re.search(r"vpternlog.*\{%k", code)


def test_two_masks_and_their_union_compile(assembly):
    code = assembly("""
      ld.param.u32 %r3, [count];
      setp.lt.u32 %p0, %r0, %r3;
      setp.gt.u32 %p1, %r0, 9;
      setp.eq.u32 %p3, %r3, 0;
      @%p3 st.global.u32 [%d0], %r3;
      or.pred %p2, %p0, %p1;
      selp.b32 %r3, 1, 0, %p0;
      selp.b32 %r4, 1, 0, %p1;
      selp.b32 %r5, 1, 0, %p2;
      st.global.u32 [%d2], %r3;
      st.global.u32 [%d2+512], %r4;
      st.global.u32 [%d2+1024], %r5;
    """)
    assert "kmov" in code


def test_halves_are_compared_as_floats(assembly):
    code = assembly("""
      setp.lt.f16x2 %p0|%p1, %r1, %r2;
      @%p0 st.global.u32 [%d2], %r1;
    """)
    assert "vcvtph2ps" in code
    assert not re.search(r"vcmp\w*ph", code)


def test_the_maximum_of_halves_calls_no_library(assembly):
    code = assembly("""
      .reg .b16 %h<2>;
      ld.global.b16 %h0, [%d0];
      mov.b16 %h1, 0;
      max.f16 %h0, %h0, %h1;
      st.global.b16 [%d0], %h0;
    """)
    assert set(re.findall(r"callq\s+(\w+)", code)) == {"slow", "heddle_slow_path"}
