"""A kernel as a tree of statements, each of which can be dropped to leave a valid kernel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import values
from device import ENTRY, HEADER, Launch

REGISTERS = {
    1: [f"%p{i}" for i in range(4)],
    16: [f"%h{i}" for i in range(3)],
    32: [f"%r{i}" for i in range(10)],
    64: [f"%d{i}" for i in range(3)],
}
SHARED_WORDS, LOCAL_WORDS = 128, 16
# The output is a row of words for each thread, the planes that statements store to, counters, and
# a record for each thread.
BLOCKS, MOST_THREADS, ROW_BYTES = 3, 128, 96
SPARE_START = BLOCKS * MOST_THREADS * ROW_BYTES
COUNTERS_START = SPARE_START + BLOCKS * MOST_THREADS * 16
RECORDS_START, RECORD_BYTES = COUNTERS_START + 1024, 24
OUTPUT_BYTES = RECORDS_START + BLOCKS * MOST_THREADS * RECORD_BYTES

RECURSION = """.func (.reg .b32 %sum) descend(.reg .b32 %depth, .reg .b32 %value) {
.reg .b32 %less, %next; .reg .pred %last;
mov.b32 %sum, %value; setp.eq.u32 %last, %depth, 0; @%last ret;
sub.u32 %less, %depth, 1; mad.lo.u32 %next, %value, 5, 3; call (%sum), descend, (%less, %next);
xor.b32 %sum, %sum, %value; ret;
}
"""

# The registers start with every shape that the JIT tells apart: uniform, linear and varying.
PROLOGUE = f"""{{
.shared .align 16 .b32 tile[{SHARED_WORDS}]; .local .align 16 .b32 scratch[{LOCAL_WORDS}];
.reg .pred %p<4>, %q; .reg .b16 %h<3>, %t16; .reg .b32 %r<10>, %t32, %u32, %thread, %id, %hash;
.reg .b32 %count<4>, %members<4>, %place; .reg .b64 %d<3>, %row<4>, %t64, %in, %out, %own;
ld.param.u64 %in, [input]; ld.param.u64 %out, [output]; ld.param.u32 %r3, [number];
mov.u32 %r0, %tid.x; mov.u32 %r4, %tid.y; mov.u32 %r2, %ctaid.x; mov.u32 %r5, %laneid;
mov.u32 %t32, %tid.z; mov.u32 %u32, %ntid.y; mad.lo.u32 %thread, %t32, %u32, %r4;
mov.u32 %u32, %ntid.x; mad.lo.u32 %thread, %thread, %u32, %r0;
mad.lo.u32 %id, %r2, {MOST_THREADS}, %thread; mov.u32 %r1, %id; mov.u32 %hash, 0;
mad.wide.u32 %own, %id, 8, %in; add.u64 %own, %own, {8 * values.CORNERS**2 - 512};
ld.u32 %r6, [%own+{values.offset_of("i32", 0)}]; ld.u32 %r7, [%own+{values.offset_of("f", 0)}];
ld.u32 %r8, [%own+{values.offset_of("f", 1)}]; ld.u32 %r9, [%own+{values.offset_of("hh", 0)}];
ld.u16 %h0, [%own+{values.offset_of("h", 0)}]; ld.u16 %h1, [%own+{values.offset_of("b", 0)}];
ld.u64 %d0, [%own+{values.offset_of("d", 0)}]; cvt.s64.s32 %d1, %r1; cvt.u64.u32 %d2, %r3;
cvt.u16.u32 %h2, %r0; setp.lt.u32 %p0, %r0, 16; setp.eq.u32 %p1, %r2, 1;
setp.lt.s32 %p2, %r6, 0; setp.lt.s32 %p3, %r7, 0;
{" ".join(f"st.local.u32 [scratch+{4 * i}], %r{i % 10};" for i in range(LOCAL_WORDS))}
"""


def stored_registers() -> str:
    lines = [f"mad.wide.u32 %own, %id, {ROW_BYTES}, %out;", "st.global.u32 [%own], %hash;"]
    lines += [f"st.global.u32 [%own+{4 + 4 * i}], {name};" for i, name in enumerate(REGISTERS[32])]
    lines += [f"st.global.u64 [%own+{48 + 8 * i}], {name};" for i, name in enumerate(REGISTERS[64])]
    lines += [f"st.global.u16 [%own+{72 + 2 * i}], {name};" for i, name in enumerate(REGISTERS[16])]
    lines += [f"@{name} st.global.u8 [%own+{80 + i}], 1;" for i, name in enumerate(REGISTERS[1])]
    return "\n".join(lines)


@dataclass(frozen=True)
class Statement:
    """Text with a `@@` for each list of inner statements."""

    text: str
    inner: tuple[tuple["Statement", ...], ...] = ()


Body = tuple[Statement, ...]


def text_of(body: Body) -> str:
    lines = []
    for statement in body:
        text = statement.text
        for inner in statement.inner:
            text = text.replace("@@", f"\n{text_of(inner)}\n", 1)
        lines.append(text)
    return "\n".join(lines)


def smaller(body: Body) -> Iterator[Body]:
    """Every way to drop one statement, the last first."""
    for i in reversed(range(len(body))):
        yield body[:i] + body[i + 1 :]
    for i, statement in enumerate(body):
        for k, inner in enumerate(statement.inner):
            for less in smaller(inner):
                changed = replace(
                    statement, inner=(*statement.inner[:k], less, *statement.inner[k + 1 :])
                )
                yield (*body[:i], changed, *body[i + 1 :])


@dataclass(frozen=True)
class Kernel:
    body: Body
    block: tuple[int, int, int]
    number: int

    def launch(self) -> Launch:
        ptx = (
            f"{HEADER}{RECURSION}{ENTRY}{PROLOGUE}{text_of(self.body)}\n{stored_registers()}\n}}\n"
        )
        return Launch(ptx, BLOCKS, self.block, OUTPUT_BYTES, self.number)

    def shrunk(self, fails: Callable[["Kernel"], bool]) -> "Kernel":
        """A kernel that still fails, but would not with any one statement fewer."""
        kernel = self
        while less := next(
            filter(fails, (replace(kernel, body=body) for body in smaller(kernel.body))), None
        ):
            kernel = less
        return kernel
