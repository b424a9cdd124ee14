#!/usr/bin/env python3
"""Writes the constants and polynomials of the device math library, include/heddle/math/fits_*.h.

Each polynomial is a function's Chebyshev series, cut where the rest is within a tolerance. Needs
mpmath; run `scripts/lint.py --format include/heddle/math` afterwards.
"""

import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Number = Any
Function = Callable[[Number], Number]

FOLDER = Path(__file__).resolve().parent.parent / "include/heddle/math"
NODES = 44
mp.dps = 60


def fit(function: Function, low: float, high: float, tolerance: Number) -> list[Number]:
    """Coefficients, from the constant up, that are within `tolerance` between the two ends."""
    middle, radius = (mp.mpf(low) + high) / 2, (mp.mpf(high) - low) / 2
    angles = [mp.pi * (2 * i + 1) / (2 * NODES) for i in range(NODES)]
    values = [function(middle + radius * mp.cos(angle)) for angle in angles]
    series = [2 * mp.fdot(values, [mp.cos(k * a) for a in angles]) / NODES for k in range(NODES)]
    series[0] /= 2
    terms = next(n for n in range(1, NODES - 4) if sum(map(abs, series[n:])) <= tolerance)

    result = [mp.zero] * terms
    previous, current = [mp.zero] * terms, [mp.one] + [mp.zero] * (terms - 1)
    for k in range(terms):
        result = [r + series[k] * c for r, c in zip(result, current, strict=True)]
        raised = [(a - middle * b) / radius for a, b in zip([0, *current], current, strict=False)]
        following = [(2 if k else 1) * r - p for r, p in zip(raised, previous, strict=True)]
        previous, current = current, following
    return result


class Writer:
    """Spells numbers, pairs and polynomials as members of a struct, in one precision."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.unit = mp.ldexp(1, -24 if kind == "float" else -53)

    def rounded(self, value: Number) -> float:
        code = self.kind[0]
        return float(struct.unpack(code, struct.pack(code, float(value)))[0])

    def literal(self, value: Number) -> str:
        return f"{self.rounded(value):.8e}f" if self.kind == "float" else repr(float(value))

    def pair(self, name: str, value: Number) -> str:
        parts = f"{self.literal(value)}, {self.literal(value - self.rounded(value))}"
        return f"static HEDDLE_MATH Pair<{self.kind}> {name}() {{ return {{{parts}}}; }}"

    def polynomial(self, name: str, f: Function, ends: tuple[float, float], units: Number) -> str:
        terms = ", ".join(map(self.literal, fit(f, *ends, units * self.unit)))
        head = f"static HEDDLE_MATH {self.kind} {name}({self.kind} x)"
        return f"{head} {{ return polynomial(x, {terms}); }}"


def odd_tail(function: Function, slope: Number = 1) -> Function:
    """The p for which function(x) = slope x + x^3 p(x^2)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - slope) / z


def erfcx_tail(q: Number) -> Number:
    t = (q + 1) / 2
    x = 3 * t / (1 - t)
    return ((x + 0.5) * mp.erfc(x) * mp.exp(x * x) - 0.5) / t


def erfcinv_guess(v: Number) -> Number:
    s = 1 / (v * v)
    return mp.findroot(lambda y: mp.log(mp.erfc(y)) + s * s, s) / s


def stirling_tail(w: Number) -> Number:
    x = 1 / mp.sqrt(w)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def elementary(out: Writer) -> Iterator[str]:
    half_pi = mp.pi / 2
    rest = half_pi - out.rounded(half_pi)
    constants = {
        "ln2": mp.ln2,
        "ln10": mp.ln10,
        "log2e": 1 / mp.ln2,
        "log10e": 1 / mp.ln10,
        "pi": mp.pi,
        "halfPi": half_pi,
        "halfPiRest": rest - out.rounded(rest),
        "twoThirds": mp.mpf(2) / 3,
        "sqrtHalf": mp.sqrt(0.5),
        "halfSqrtPi": mp.sqrt(mp.pi) / 2,
        "lgammaSlope": 1 - mp.euler,
        "stirlingOffset": (mp.log(2 * mp.pi) - 1) / 2,
    }
    yield from (out.pair(name, value) for name, value in constants.items())

    log_tail = odd_tail(lambda s: 2 * mp.atanh(s), 2)
    polynomials: dict[str, tuple[Function, tuple[float, float], Number]] = {
        "expTail": (lambda r: (mp.exp(r) - 1 - r) / r**2, (-0.35, 0.35), 0.3),
        "logTail": (log_tail, (0, 0.0295), 4),
        "logFineTail": (lambda z: (log_tail(z) - mp.mpf(2) / 3) / z, (0, 0.0295), 0.3),
        "sinTail": (odd_tail(mp.sin), (0, 0.63), 0.3),
        "cosTail": (lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, (0, 0.63), 0.3),
        "atanTail": (odd_tail(mp.atan), (0, 1), 0.3),
        "asinTail": (odd_tail(mp.asin), (0, 0.25), 0.6),
        "erfTail": (lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, (0, 1), 0.1),
        "erfcxTail": (erfcx_tail, (-1, 1), 0.15),
        "erfinvTail": (odd_tail(mp.erfinv, mp.sqrt(mp.pi) / 2), (0, 0.5625), 0.3),
        "erfcinvGuess": (erfcinv_guess, (0.19, 0.93), mp.cbrt(out.unit) / out.unit / 10),
        "lgammaTail": (lambda t: (mp.loggamma(2 + t) / t - 1 + mp.euler) / t, (-0.5, 0.5), 0.1),
        "stirlingTail": (stirling_tail, (0, 0.01), 0.5),
    }
    yield from (out.polynomial(name, *row) for name, row in polynomials.items())


def bessel(out: Writer, order: int) -> Iterator[str]:
    j_zeros = [mp.besseljzero(order, k) for k in (1, 2, 3)]
    y_zeros = [mp.besselyzero(order, k) for k in (1, 2, 3)]
    for k in range(3):
        yield out.pair(f"jZero{k}", j_zeros[k])
        yield out.pair(f"yZero{k}", y_zeros[k])

    def j_rest(t: Number) -> Number:
        x = mp.sqrt(64 + t)
        return mp.besselj(order, x) / x**order / mp.fprod(x * x - z * z for z in j_zeros)

    def y_rest(end: int) -> Function:
        return lambda t: mp.bessely(order, end + t) / mp.fprod(end + t - z for z in y_zeros)

    def y_regular(z: Number) -> Number:
        x = mp.sqrt(z)
        return (mp.bessely(order, x) - 2 / mp.pi * mp.log(x) * mp.besselj(order, x)) * x**order

    def wave(w: Number) -> Number:
        x = 1 / mp.sqrt(w)
        phase = x - (2 * order + 1) * mp.pi / 4
        return mp.hankel1(order, x) * mp.sqrt(x / 2) * mp.expj(-phase)

    def i_near(z: Number) -> Number:
        x = mp.sqrt(z)
        return (mp.besseli(order, x) * (2 / x) ** order - 1) / z

    def i_far(t: Number) -> Number:
        x = 16 / (t + 1)
        return mp.besseli(order, x) * mp.sqrt(x) * mp.exp(-x)

    yield out.polynomial("jRest", j_rest, (-64, 0), abs(j_rest(0)) / 4)
    for end in 1, 2, 4, 8:
        rest = y_rest(end)
        yield out.polynomial(f"yRestTo{end}", rest, (-end / 2, 0), abs(rest(0)) / 4)
    yield out.polynomial("yRegular", y_regular, (0, 0.25), 0.1)
    yield out.polynomial("inPhase", lambda w: wave(w).real, (0, 1 / 64), 1)
    yield out.polynomial("outOfPhase", lambda w: wave(w).imag / mp.sqrt(w), (0, 1 / 64), 8)
    yield out.polynomial("iNear", i_near, (0, 64), 0.02)
    yield out.polynomial("iFar", i_far, (-1, 1), 0.2)


def two_over_pi() -> str:
    with mp.workprec(1400):
        bits = int(mp.ldexp(2 / mp.pi, 19 * 64))
    words = ", ".join(f"{bits >> 64 * i & (2**64 - 1):#018x}" for i in reversed(range(20)))
    return f"""\
/// The binary digits of 2/pi, 64 at a time, starting with those before the point.
HEDDLE_MATH unsigned long long twoOverPi(int word) {{
static constexpr unsigned long long words[] = {{{words}}};
return words[word];
}}"""


def specialisation(name: str, members: Iterator[str]) -> str:
    return "\n".join([f"template <> struct {name} {{", *members, "};"])


def write(name: str, *parts: str) -> None:
    head = '// Written by scripts/math_fits.py.\n#pragma once\n\n#include "pair.h"'
    text = "\n\n".join(
        [head, "namespace __heddle::math {", *parts, "} // namespace __heddle::math"]
    )
    (FOLDER / f"fits_{name}.h").write_text(text + "\n")


def main() -> None:
    single, double = Writer("float"), Writer("double")
    write(
        "elementary",
        "template <class Fp> struct Fits;",
        *(specialisation(f"Fits<{out.kind}>", elementary(out)) for out in (single, double)),
        two_over_pi(),
    )
    write(
        "bessel",
        "template <int order> struct BesselFits;",
        *(specialisation(f"BesselFits<{order}>", bessel(double, order)) for order in (0, 1)),
    )


if __name__ == "__main__":
    main()
