"""Runs notebooks under stock PySpark and under Skiff, each in a new process, and compares them."""

import argparse
import runpy
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from sessions import builder, in_new_process, jobs_so_far
from tables import Printer, ratio

import skiff

RUNS = ("first", "second")


@dataclass(frozen=True)
class Cell:
    run: str
    notebook: str
    name: str
    value: object
    seconds: float
    jobs: int


def run_notebooks(with_skiff: bool, source: Path, data: Path | None) -> list[Cell]:
    spark = (skiff.configure(builder()) if with_skiff else builder()).getOrCreate()
    module = runpy.run_path(str(source))
    cells = []
    for seed, run in enumerate(RUNS):
        with tempfile.TemporaryDirectory() as scratch:
            inputs = data or module["generate"](Path(scratch, "data"), seed)
            for notebook, steps in module["NOTEBOOKS"].items():
                jobs, start = jobs_so_far(spark), time.perf_counter()
                for name, value in steps(spark, str(inputs), scratch):
                    seconds = time.perf_counter() - start
                    cells.append(
                        Cell(run, notebook, name, value, seconds, jobs_so_far(spark) - jobs)
                    )
                    jobs, start = jobs_so_far(spark), time.perf_counter()
    spark.stop()
    return cells


def print_row(table: Printer, title: str, pairs: list[tuple[Cell, Cell]]) -> None:
    stock, fast = (1e3 * sum(pair[side].seconds for pair in pairs) for side in (0, 1))
    jobs = (sum(pair[side].jobs for pair in pairs) for side in (0, 1))
    table.row(title, stock, fast, ratio(stock / fast), *jobs)


def report(pairs: list[tuple[Cell, Cell]], every_cell: bool) -> None:
    table = Printer(44, "notebook", "stock ms", "Skiff ms", "speed-up", "stock jobs", "Skiff jobs")
    for run in RUNS:
        of_run = [pair for pair in pairs if pair[0].run == run]
        for notebook in dict.fromkeys(stock.notebook for stock, _ in of_run):
            of_notebook = [pair for pair in of_run if pair[0].notebook == notebook]
            print_row(table, f"{run} run, {notebook}", of_notebook)
            for pair in of_notebook if every_cell else []:
                print_row(table, "  " + pair[0].name, [pair])
        print_row(table, f"{run} run, total", of_run)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "notebooks",
        nargs="?",
        type=Path,
        default=Path(__file__).with_name("notebooks.py"),
        help="a file in the form of notebooks.py",
    )
    parser.add_argument("--data", type=Path, help="the inputs, if the file has no generate()")
    parser.add_argument("--cells", action="store_true", help="print a row for every cell")
    options = parser.parse_args()
    sides = [
        in_new_process(run_notebooks, side, options.notebooks, options.data)
        for side in (False, True)
    ]
    pairs = list(zip(*sides, strict=True))
    report(pairs, options.cells)
    differing = [(stock, fast) for stock, fast in pairs if stock.value != fast.value]
    for stock, fast in differing:
        print(f"\n{stock.notebook}, {stock.name}:\n  stock: {stock.value}\n  Skiff: {fast.value}")
    print(f"\n{len(pairs) - len(differing)} of {len(pairs)} cells gave the same value.")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
