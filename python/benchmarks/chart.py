"""Draws the README's chart: a line for each kind of work, with a mark at each contender's time."""

import math
from collections.abc import Mapping
from html import escape

WIDTH, LEFT, RIGHT, TOP, LINE_HEIGHT = 860, 290, 30, 52, 40
# Shapes differ too, for those who cannot tell the colours apart.
MARKS = {
    "stock": ("#57606a", "M-5-5h10v10h-10z"),
    "tuned": ("#8c959f", "M0-7l7 7l-7 7l-7-7z"),
    "single-task": ("#8250df", "M0 6l6-11h-12z"),
    "DuckDB": ("#bf8700", "M0-6l6 11h-12z"),
    "Skiff": ("#0969da", "M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0z"),
}


def mark(contender: str, x: float, y: float) -> str:
    colour, shape = MARKS[contender]
    return f'<path transform="translate({x:.1f} {y})" d="{shape}" fill="{colour}" stroke="#fff"/>'


def text(words: str, x: float, y: float, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" dy="4" text-anchor="{anchor}">{escape(words)}</text>'


def draw(millis: Mapping[str, Mapping[str, float]]) -> str:
    """Takes the milliseconds of each contender, by the name of the work."""
    powers = [math.log10(time) for times in millis.values() for time in times.values()]
    least, most = math.floor(min(powers)), math.floor(max(powers)) + 1
    bottom = TOP + LINE_HEIGHT * len(millis)

    def across(time: float) -> float:
        return LEFT + (math.log10(time) - least) / (most - least) * (WIDTH - LEFT - RIGHT)

    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    shown = [name for name in MARKS if any(name in times for times in millis.values())]
    for place, name in enumerate(shown):
        parts += [mark(name, LEFT + 110 * place, 24), text(name, LEFT + 110 * place + 13, 24)]
    for time in (10.0**power for power in range(least, most + 1)):
        label = f"{time:g} ms" if time < 1000 else f"{time / 1000:g} s"
        parts.append(f'<path d="M{across(time):.1f} {TOP}V{bottom}" stroke="#d8dee4"/>')
        parts.append(text(label, across(time), bottom + 14, "middle"))
    for place, (work, times) in enumerate(millis.items()):
        y = TOP + LINE_HEIGHT * (place + 0.5)
        gain = f"M{across(times['Skiff']):.1f} {y}H{across(times['stock']):.1f}"
        parts.append(text(work, LEFT - 16, y, "end"))
        parts.append(f'<path d="{gain}" stroke="#b6d6fb" stroke-width="4"/>')
        parts += [mark(name, across(times[name]), y) for name in MARKS if name in times]
    caption = "time on a logarithmic scale; further left is faster"
    parts.append(text(caption, (LEFT + WIDTH - RIGHT) / 2, bottom + 36, "middle"))
    size = f'width="{WIDTH}" height="{bottom + 54}" viewBox="0 0 {WIDTH} {bottom + 54}"'
    style = 'font-family="sans-serif" font-size="13" fill="#1f2328"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>\n"]
    )
