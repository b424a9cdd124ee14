"""Seeded random kernels with no race and nothing undefined, so that any two devices must agree."""

import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import values
from forms import FAMILIES
from kernels import (
    COUNTERS_START,
    LOCAL_WORDS,
    RECORD_BYTES,
    RECORDS_START,
    REGISTERS,
    SHARED_WORDS,
    SPARE_START,
    Body,
    Kernel,
    Statement,
)
from sweep import one_nan, width_of

BLOCK_SHAPES = [
    (32, 1, 1),
    (64, 1, 1),
    (128, 1, 1),
    (96, 1, 1),
    (32, 2, 1),
    (16, 4, 1),
    (8, 8, 1),
    (4, 4, 4),
    (50, 1, 1),
    (7, 5, 1),
    (16, 3, 2),
    (1, 1, 1),
]
CONSTANTS = [
    0,
    1,
    2,
    3,
    4,
    5,
    8,
    15,
    16,
    31,
    32,
    48,
    63,
    64,
    96,
    100,
    128,
    256,
    -1,
    -8,
    -16,
    -32,
    0x7FFFFFF0,
    -0x80000000,
]
INDEXING = [
    "add.s32",
    "add.s32",
    "sub.s32",
    "mul.lo.s32",
    "and.b32",
    "or.b32",
    "xor.b32",
    "min.u32",
]
SCALING = ["shl.b32", "shr.u32", "shr.s32", "div.u32", "rem.u32"]
LOSE_THEIR_GUARD = ("set.", "testp.", "vadd4.u32.u32.u32.add", "vsub4.u32.u32.u32.add")
DEEPEST, MOST_STATEMENTS = 3, 36


@dataclass(frozen=True)
class Place:
    """What is known of the threads that reach a statement."""

    depth: int = 0
    whole_block: bool = True
    # The lanes of the warp that get here, if an operand holds them.
    members: str | None = "-1"

    def inside(self, uniform: bool, members: str | None = None) -> "Place":
        if uniform:
            return replace(self, depth=self.depth + 1)
        return Place(self.depth + 1, False, members)


def observed(name: str, bits: int) -> str:
    """Folds a register into the hash, so that it counts even if it is overwritten."""
    word = {
        1: f"selp.u32 %t32, 1, 0, {name};",
        16: f"cvt.u32.u16 %t32, {name};",
        32: f"mov.b32 %t32, {name};",
        64: f"mov.b64 {{%t32, %u32}}, {name}; xor.b32 %t32, %t32, %u32;",
    }
    return f" {word[bits]} mad.lo.u32 %hash, %hash, 33, %t32;"


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.pick = self.rng.choice
        self.block = self.pick(BLOCK_SHAPES)
        self.threads = math.prod(self.block)
        self.labels = self.statements = 0
        # Each kernel has only some of the features, as any of them may turn an optimisation off.
        self.makers: list[Callable[[Place], Statement | None]] = [self.arithmetic] * 5 + [
            self.indexing
        ] * 5
        optional = [
            self.branch,
            self.branch,
            self.loop,
            self.loop,
            self.load,
            self.store,
            self.local,
            self.atomic,
            self.load_neighbours,
            self.store_neighbours,
            self.stride,
        ]
        self.makers += [maker for maker in optional if self.rng.random() < 0.7]
        self.makers += [
            maker for maker in (self.tangle, self.recursion) if self.rng.random() < 0.15
        ]
        self.makers += self.pick(
            [
                [],
                [self.exit],
                [self.exchange],
                [self.collective] * 2,
                [self.exchange, self.collective],
            ]
        )

    def kernel(self) -> Kernel:
        return Kernel(self.body(Place()), self.block, self.pick(CONSTANTS) % 2**32)

    def body(self, place: Place) -> Body:
        count = self.rng.randint(1, 5) if place.depth else self.rng.randint(8, 24)
        body = []
        for _ in range(count):
            self.statements += 1
            if self.statements <= MOST_STATEMENTS and (statement := self.pick(self.makers)(place)):
                body.append(statement)
        return tuple(body)

    def register(self, bits: int = 32) -> str:
        return self.pick(REGISTERS[bits])

    def label(self) -> str:
        self.labels += 1
        return f"L{self.labels}"

    def guard(self) -> str:
        return self.pick(["", "", "", "", f"@{self.register(1)} ", f"@!{self.register(1)} "])

    def arithmetic(self, _: Place) -> Statement:
        form = self.pick(
            FAMILIES[self.pick(["integer", "integer", "float", "float", "conversion", "video"])]
        )
        before, after, names = "", "", []
        for slot in form.slots:
            bits = width_of(slot)
            taken = [name for name, kind in zip(names, form.slots, strict=False) if kind[0] == "o"]
            name = self.pick(
                [each for each in REGISTERS[bits] if slot[0] != "o" or each not in taken]
            )
            if slot[0] == "z":
                before += f"or.b{bits} {name}, {name}, 1; "
            elif slot == "n":
                before += f"and.b32 {name}, {name}, 127; "
            elif slot[0] == "o":
                if re.match(r"(abs|neg|min|max)\S*\.f32", form.text):  # These may keep a payload.
                    after += f" setp.nan.f32 %q, {name}, {name}; @%q mov.b32 {name}, -1;"
                after += one_nan(name, "%q") * form.makes_double + observed(name, bits)
            names.append(name)
        # NVIDIA's assembler loses the guard of some instructions that it expands.
        guard = "" if form.text.startswith(LOSE_THEIR_GUARD) or ";" in form.text else self.guard()
        return Statement(before + guard + form.filled(names) + after)

    def indexing(self, _: Place) -> Statement:
        """The operations that the JIT follows from one lane to the next."""
        to, a = self.register(), self.pick([*REGISTERS[32][:6], "%id", "%thread"])
        b = self.pick([str(self.pick(CONSTANTS))] * 2 + [self.pick(REGISTERS[32][:6])])
        sign, wide, test = self.pick("us"), self.register(64), self.register(1)
        choices = [
            f"{self.pick(INDEXING)} {to}, {a}, {b};",
            f"{self.pick(SCALING)} {to}, {a}, {self.pick([1, 2, 3, 4, 5, 6, 16, 31])};",
            f"setp.{self.pick(['lt', 'le', 'gt', 'ge', 'eq', 'ne'])}.{sign}32 {test}, {a}, {b};",
            self.pick(
                [
                    f"selp.b32 {to}, {a}, {b}, {test};",
                    f"mul.wide.{sign}32 {wide}, {a}, {b};",
                    f"cvt.u32.u64 {to}, {wide};",
                ]
            ),
        ]
        return Statement(self.guard() + self.pick(choices))

    def uniform_test(self) -> str:
        """The JIT knows the block's size, and so drops one side of a branch on it."""
        known = self.pick(["%ctaid.x, 1", "%ctaid.x, 1", "%ntid.x, 32", "%ntid.y, 1"]).split(", ")
        return f"mov.u32 %t32, {known[0]}; setp.ne.u32 %q, %t32, {known[1]};"

    def branch(self, place: Place) -> Statement | None:
        if place.depth == DEEPEST:
            return None
        other, end, members = self.label(), self.label(), f"%members{place.depth}"
        uniform = self.rng.random() < 0.25
        test = self.uniform_test() if uniform else f"mov.pred %q, {self.register(1)};"
        votes = bool(place.members) and not uniform and self.collective in self.makers
        if votes:
            test += f" vote.sync.ballot.b32 {members}, %q, {place.members};"
            test += (
                f" vote.sync.ballot.b32 %t32, !%q, {place.members}; @!%q mov.b32 {members}, %t32;"
            )
        inner = place.inside(uniform, members if votes else None)
        arms = (self.body(inner), self.body(inner) if self.rng.random() < 0.5 else ())
        return Statement(f"{test} @!%q bra {other};@@bra {end};\n{other}:@@{end}:", arms)

    def loop(self, place: Place) -> Statement | None:
        if place.depth == DEEPEST:
            return None
        top, end, count = self.label(), self.label(), f"%count{place.depth}"
        uniform = self.rng.random() < 0.4
        start = (
            f"mov.u32 {count}, %ctaid.x;" if uniform else f"and.b32 {count}, {self.register()}, 3;"
        )
        leave = "" if uniform else self.pick(["", f"@{self.register(1)} bra {end};"])
        stepped = self.register()
        step = f"add.s32 {stepped}, {stepped}, {self.pick(CONSTANTS)}; sub.s32 {count}, {count}, 1;"
        inner = place.inside(uniform)
        text = (
            f"{start}\n{top}:@@{leave}@@{step} setp.ge.s32 %q, {count}, 0; @%q bra {top};\n{end}:"
        )
        return Statement(text, (self.body(inner), self.body(inner)))

    def tangle(self, place: Place) -> Statement | None:
        """A loop with two ways in."""
        if place.depth == DEEPEST:
            return None
        first, second, count = self.label(), self.label(), f"%count{place.depth}"
        again = f"sub.s32 {count}, {count}, 1; setp.ge.s32 %q, {count}, 0; @%q bra {first};"
        text = (
            f"and.b32 {count}, {self.register()}, 3; "
            f"@{self.register(1)} bra {second};\n{first}:@@{second}:@@{again}"
        )
        return Statement(text, (self.body(place.inside(False)), self.body(place.inside(False))))

    def recursion(self, _: Place) -> Statement:
        to = self.register()
        return Statement(
            f"and.b32 %u32, {self.register()}, 3; "
            f"call (%t32), descend, (%u32, {self.register()}); mov.b32 {to}, %t32;"
        )

    def exit(self, place: Place) -> Statement | None:
        return Statement(f"@{self.register(1)} exit;") if place.depth else None

    def access(self) -> tuple[str, int, str]:
        """The modifiers, size and register operand of a load or store."""
        a, b, c, d = self.rng.sample(REGISTERS[32], 4)
        narrow = [(f".{sign}{bits}", bits // 8, a) for sign in "us" for bits in (8, 16)]
        wide = [
            (".b64", 8, self.register(64)),
            (".v2.b32", 8, f"{{{a}, {b}}}"),
            (".v4.b32", 16, f"{{{a}, {b}, {c}, {d}}}"),
        ]
        return self.pick([(".b32", 4, a)] * 5 + narrow + wide)

    def bounded(self, count: int) -> str:
        """Leaves an index in %u32, and in %q whether it is below `count`."""
        index = self.register()
        within = self.pick(
            [
                f"mov.u32 %u32, {index};",
                f"and.b32 %u32, {index}, {self.pick([count - 1, 2 * count - 1])};",
            ]
        )
        return f"{within} setp.lt.u32 %q, %u32, {count};"

    def load(self, _: Place) -> Statement:
        modifiers, size, to = self.access()
        address = f"mad.wide.{self.pick('us')}32 %t64, %u32, {size * self.pick([1, 1, 1, 2])}, %in;"
        start = values.offset_of(self.pick(list(values.KINDS)), 2)
        space = self.pick([".global", ".global.nc", "", ".volatile.global"])
        return Statement(
            f"{self.bounded(self.pick([64, 1024]))} {address} "
            f"@%q ld{space}{modifiers} {to}, [%t64+{start}];"
        )

    def store(self, _: Place) -> Statement:
        """Each thread has a word in each of four planes."""
        plane = SPARE_START + self.rng.randrange(4) * (COUNTERS_START - SPARE_START) // 4
        store = f"st{self.pick(['.global', ''])}.{self.pick(['b32', 'b32', 'b16', 'b8'])}"
        # NVIDIA's assembler has stored the wrong byte of a float, so this makes it an integer.
        value = f"xor.b32 %t32, {self.register()}, %thread; mad.wide.u32 %t64, %id, 4, %out;"
        return Statement(f"{value} {self.guard()}{store} [%t64+{plane}], %t32;")

    def fields(self, room: int) -> tuple[int, list[int]]:
        """The size of some neighbouring elements, and their offsets in the order of access."""
        size = self.pick([1, 2, 4, 4, 4, 8])
        slots = range(min(self.rng.randint(2, 7), room // size))
        chosen = self.rng.sample(slots, max(len(slots) - self.pick([0, 0, 1]), 2))
        return size, [size * slot for slot in (sorted(chosen) if self.pick([0, 1]) else chosen)]

    def read_fields(self, space: str, base: str, start: int, size: int, offsets: list[int]) -> str:
        bits = max(8 * size, 32)
        return "".join(
            f" ld.{space}.{self.pick('us')}{8 * size} %t{bits}, [{base}+{start + offset}];"
            + observed(f"%t{bits}", bits)
            for offset in offsets
        )

    def load_neighbours(self, _: Place) -> Statement:
        size, offsets = self.fields(64)
        scale = size * self.pick([1, 1, len(offsets), len(offsets), 8])
        end, start = self.label(), values.offset_of(self.pick(list(values.KINDS)), 2)
        return Statement(
            f"{self.bounded(self.pick([64, 256]))} @!%q bra {end}; "
            f"mad.wide.{self.pick('us')}32 %own, %u32, {scale}, %in;"
            f"{self.read_fields('global', '%own', start, size, offsets)}\n{end}:"
        )

    def store_neighbours(self, _: Place) -> Statement:
        size, offsets = self.fields(RECORD_BYTES)
        bits = max(8 * size, 32)
        text = f"mad.wide.u32 %own, %id, {RECORD_BYTES}, %out;"
        for offset in offsets:
            text += (
                f" xor.b{bits} %t{bits}, {self.register(bits)}, {offset + 1};"
                f" st.global.b{8 * size} [%own+{RECORDS_START + offset}], %t{bits};"
            )
        return Statement(text)

    def stride(self, place: Place) -> Statement | None:
        """A loop down the rows of the input, at which the JIT has gangs take turns."""
        if place.depth == DEEPEST:
            return None
        top, count, row = self.label(), f"%count{place.depth}", f"%row{place.depth}"
        uniform = self.rng.random() < 0.5
        extra = "%ctaid.x" if uniform else self.pick([self.register(), "%thread"])
        loads = "".join(
            f" ld.global.u32 %t32, [{row}+{4096 * i}];{observed('%t32', 32)}"
            for i in range(self.pick([1, 3, 8]))
        )
        text = (
            f"mov.u32 {count}, {extra}; and.b32 {count}, {count}, {self.pick([3, 64])}; "
            f"min.u32 {count}, {count}, 3; add.u32 {count}, {count}, 9; "
            f"mov.u32 %u32, %tid.x; mad.wide.u32 {row}, %u32, 4, %in;\n"
            f"{top}:{loads}@@add.u64 {row}, {row}, 4096; "
            f"sub.s32 {count}, {count}, 1; setp.ge.s32 %q, {count}, 0; @%q bra {top};"
        )
        return Statement(text, (self.body(place.inside(uniform)),))

    def local(self, _: Place) -> Statement:
        modifiers, size, data = self.access()
        address = (
            f"{self.bounded(4 * LOCAL_WORDS // size)} mov.u64 %t64, scratch; "
            f"mad.wide.u32 %t64, %u32, {size}, %t64;"
        )
        convert, space = self.pick([("", ".local")] * 3 + [(" cvta.local.u64 %t64, %t64;", "")])
        move = self.pick(
            [f"ld{space}{modifiers} {data}, [%t64];", f"st{space}{modifiers} [%t64], {data};"]
        )
        return Statement(f"{address}{convert} @%q {move}")

    def atomic(self, _: Place) -> Statement:
        """Each operation has counters of its own, so their order does not matter."""
        row, operation = self.pick(list(enumerate(["add.u32", "max.s32", "or.b32", "xor.b32"])))
        address = f"{self.bounded(64)} mad.wide.u32 %t64, %u32, 4, %out;"
        return Statement(
            f"{address} @%q red.global.{operation} "
            f"[%t64+{COUNTERS_START + 256 * row}], {self.register()};"
        )

    def exchange(self, place: Place) -> Statement | None:
        if not place.whole_block:
            return None
        address = "mov.u32 %t32, tile; mad.lo.u32 %t32, {}, 4, %t32;"
        within = (
            f"{self.bounded(SHARED_WORDS)} setp.lt.u32 %q, %u32, {self.threads}; "
            f"{address.format('%u32')}"
        )
        text = f"{address.format('%thread')} st.shared.u32 [%t32], {self.register()}; bar.sync 0;"
        if self.rng.random() < 0.3:
            text += (
                f" {within} @%q red.shared.{self.pick(['add', 'min'])}.u32 "
                f"[%t32], {self.register()}; bar.sync 0;"
            )
        text += f" {within} @%q ld.shared.u32 {self.register()}, [%t32];"
        if self.threads > 16 and self.rng.random() < 0.5:
            size, offsets = self.fields(32)
            text += (
                f" rem.u32 %u32, {self.pick([self.register(), '%thread'])}, {self.threads // 8};"
                f" mov.u32 %t32, tile; mad.lo.u32 %place, %u32, {size * self.pick([1, 3])}, %t32;"
                f"{self.read_fields('shared', '%place', 0, size, offsets)}"
            )
        counted = f" bar.red.popc.u32 {self.register()}, 0, {self.register(1)};"
        return Statement(text + self.pick([" bar.sync 0;"] * 4 + [counted]))

    def collective(self, place: Place) -> Statement | None:
        if not place.members:
            return None
        to, value, test, members = self.register(), self.register(), self.register(1), place.members
        choices = [
            f"vote.sync.{self.pick(['any', 'all', 'uni'])}.pred "
            f"{test}, {self.register(1)}, {members};",
            f"vote.sync.ballot.b32 {to}, {test}, {members};",
            f"redux.sync.{self.pick(['add.s32', 'min.s32', 'max.u32', 'xor.b32', 'and.b32'])} "
            f"{to}, {value}, {members};",
            f"match.any.sync.b32 {to}, {value}, {members};",
            f"match.all.sync.b32 {to}|{test}, {value}, {members};",
        ]
        if members == "-1" and self.threads % 32 == 0:
            mode, segment = (
                self.pick(["up", "down", "bfly", "idx"]),
                32 - self.pick([32, 32, 16, 4]) << 8,
            )
            lane = self.pick([self.register(), str(self.rng.randrange(32))])
            choices += [
                f"shfl.sync.{mode}.b32 {to}|{test}, {value}, "
                f"{lane}, {segment + 31 * (mode != 'up')}, -1;"
            ] * 6
        return Statement(self.pick(choices) + observed(to, 32))


def random_kernel(seed: int) -> Kernel:
    return Generator(seed).kernel()
