"""Draws the README's chart: a bar for each of Skiff's speed-ups, and marks for the others'."""

import math
from collections.abc import Mapping
from html import escape

WIDTH, LEFT, RIGHT, TOP, LINE_HEIGHT = 820, 260, 50, 46, 38
BLUE = "#0969da"
# Shapes differ too, for those who cannot tell the colours apart.
MARKS = {
    "Skiff": (BLUE, "M-7-5h14v10h-14z"),
    "Sail": ("#8250df", "M0 5l6-10h-12z"),
    "DuckDB": ("#bf8700", "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z"),
}


def mark(contender: str, x: float, y: float) -> str:
    colour, shape = MARKS[contender]
    return f'<path transform="translate({x:.1f} {y})" d="{shape}" fill="{colour}"/>'


def text(words: str, x: float, y: float, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" dy="4" text-anchor="{anchor}">{escape(words)}</text>'


def draw(speed_ups: Mapping[str, Mapping[str, float]]) -> str:
    """Takes each contender's speed-up over stock Spark, by the name of the work."""
    powers = [math.log2(gain) for gains in speed_ups.values() for gain in gains.values()]
    least, most = math.floor(min(0, *powers)), math.ceil(max(1, *powers))
    bottom = TOP + LINE_HEIGHT * len(speed_ups)

    def across(gain: float) -> float:
        return LEFT + (math.log2(gain) - least) / (most - least) * (WIDTH - LEFT - RIGHT)

    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    shown = [name for name in MARKS if any(name in gains for gains in speed_ups.values())]
    for place, name in enumerate(shown):
        parts += [mark(name, LEFT + 110 * place, 22), text(name, LEFT + 110 * place + 13, 22)]
    for gain in (2.0**power for power in range(least, most + 1)):
        colour, label = ("#57606a", "stock") if gain == 1 else ("#d8dee4", f"{gain:g}x")
        parts.append(f'<path d="M{across(gain):.1f} {TOP}V{bottom}" stroke="{colour}"/>')
        parts.append(text(label, across(gain), bottom + 14, "middle"))
    for place, (work, gains) in enumerate(speed_ups.items()):
        y, ours = TOP + LINE_HEIGHT * place + 13, gains["Skiff"]
        bar = f"M{across(1):.1f} {y}H{across(ours):.1f}"
        parts.append(text(work, LEFT - 16, y, "end"))
        parts.append(f'<path d="{bar}" stroke="{BLUE}" stroke-width="14"/>')
        parts.append(text(f"{ours:.1f}x", across(max(ours, 1)) + 6, y))
        for name in (name for name in gains if name != "Skiff"):
            line = f"M{across(1):.1f} {y + 11}H{across(gains[name]):.1f}"
            parts.append(f'<path d="{line}" stroke="{MARKS[name][0]}" stroke-width="2"/>')
            parts.append(mark(name, across(gains[name]), y + 11))
    caption = "speed-up over stock Spark, on a logarithmic scale"
    parts.append(text(caption, (LEFT + WIDTH - RIGHT) / 2, bottom + 36, "middle"))
    size = f'width="{WIDTH}" height="{bottom + 54}" viewBox="0 0 {WIDTH} {bottom + 54}"'
    style = 'font-family="sans-serif" font-size="13" fill="#1f2328"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>\n"]
    )
