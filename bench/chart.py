"""Draws Heddle's speed over its peers as bars on a logarithmic scale."""

import math
from collections.abc import Mapping, Sequence
from html import escape

LEFT, OCTAVE, ROW, TOP, BAR = 110, 80, 30, 40, 11
COLOURS = ["#2b6cb0", "#dd8a2e"]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def chart(peers: Sequence[str], ratios: Mapping[str, Sequence[float]]) -> str:
    """An SVG file. Each workload has a ratio for each peer; a loss points left."""
    octaves = [math.log2(ratio) for row in ratios.values() for ratio in row]
    low, high = math.floor(min(*octaves, -1)), math.ceil(max(*octaves, 1))
    origin, bottom = LEFT + (0.5 - low) * OCTAVE, TOP + ROW * len(ratios)
    width, height = origin + (high + 0.6) * OCTAVE, bottom + 28

    parts = [box(0, 0, width, height, "white")]
    for octave in range(low, high + 1):
        x = origin + octave * OCTAVE
        parts.append(box(x, TOP - 4, 1, bottom - TOP + 4, "#ddd" if octave else "black"))
        parts.append(text(x, bottom + 16, f"{2.0**octave:g}x", "middle"))
    for i, peer in enumerate(peers):
        parts.append(box(LEFT + 220 * i, 12, BAR, BAR, COLOURS[i]))
        parts.append(text(LEFT + 220 * i + 16, 22, f"Heddle's speed {peer}"))
    for row, (workload, values) in enumerate(ratios.items()):
        parts.append(text(LEFT - 8, TOP + ROW * row + 15, workload, "end"))
        for i, ratio in enumerate(values):
            y, length = TOP + ROW * row + (BAR + 1) * i, math.log2(ratio) * OCTAVE
            parts.append(box(origin + min(length, 0), y, abs(length), BAR, COLOURS[i]))
            gap, anchor = (4, "start") if length >= 0 else (-4, "end")
            parts.append(text(origin + length + gap, y + BAR - 1, f"{ratio:.2f}", anchor))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        'font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, *parts, "</svg>\n"])
