"""The Markdown tables that benchmarks print, and that bin/figures copies into the manual."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

LEAST_WIDTH = 7
LINE = re.compile(r"^\|.*\|\n", re.MULTILINE)
TABLE = re.compile(f"(?:{LINE.pattern})+", re.MULTILINE)


def number(value: float) -> str:
    """Formats a measurement with the few digits that mean something."""
    return format(value, ",.0f" if abs(value) >= 100 else ".1f" if abs(value) >= 10 else ".2f")


def ratio(value: float) -> str:
    return number(value) + "x"


def parsed(cell: str) -> float:
    """Reads what `number` or `ratio` wrote."""
    return float(cell.replace(",", "").removesuffix("x"))


class Printer:
    """Prints a table a row at a time, aligned for a terminal. The first column holds names."""

    def __init__(self, name_width: int, *titles: str) -> None:
        self._widths = [name_width, *(max(len(title), LEAST_WIDTH) for title in titles[1:])]
        print()
        self.row(*titles)
        rules = ["-" * (width + 1) + ":" for width in self._widths[1:]]
        print("|" + "|".join(["-" * (name_width + 2), *rules]) + "|")

    def row(self, name: str, *values: str | float) -> None:
        cells = [number(each) if isinstance(each, float) else str(each) for each in values]
        padded = [cell.rjust(width) for cell, width in zip(cells, self._widths[1:], strict=True)]
        print(f"| {' | '.join([name.ljust(self._widths[0]), *padded])} |", flush=True)


@dataclass(frozen=True)
class Table:
    """Each row has its cells by title. The first is its name."""

    titles: Sequence[str]
    rows: Sequence[dict[str, str]]

    @staticmethod
    def parse(text: str) -> "Table":
        titles, _rule, *rows = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in text.splitlines()
        )
        return Table(titles, [dict(zip(titles, row, strict=True)) for row in rows])

    def row(self, name: str) -> dict[str, str] | None:
        return next((row for row in self.rows if row[self.titles[0]] == name), None)

    def without_empty_columns(self) -> "Table":
        filled = [title for title in self.titles if any(row.get(title) for row in self.rows)]
        return Table(filled, self.rows)

    def __str__(self) -> str:
        lines = [self.titles, *([row.get(title, "") for title in self.titles] for row in self.rows)]
        head, *body = (f"| {' | '.join(cells)} |\n" for cells in lines)
        return "".join([head, "|---|", "--:|" * (len(self.titles) - 1), "\n", *body])
