"""Runs notebooks under stock PySpark, tuned PySpark and Skiff, each in a new process."""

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
TUNED = {"spark.sql.shuffle.partitions": 2, "spark.sql.adaptive.enabled": False}
SIDES = {
    "stock": builder,
    "tuned": lambda: builder().config(map=TUNED),
    "Skiff": lambda: skiff.configure(builder()),
}


@dataclass(frozen=True)
class Cell:
    run: str
    notebook: str
    name: str
    value: object
    seconds: float
    jobs: int


def run_notebooks(side: str, source: Path, data: Path | None) -> list[Cell]:
    spark = SIDES[side]().getOrCreate()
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


# One cell as each of the sides ran it.
Lap = tuple[Cell, Cell, Cell]


def print_row(table: Printer, title: str, laps: list[Lap]) -> None:
    stock, tuned, fast = (1e3 * sum(lap[side].seconds for lap in laps) for side in (0, 1, 2))
    jobs = (sum(lap[side].jobs for lap in laps) for side in (0, 2))
    table.row(title, stock, tuned, fast, ratio(stock / fast), *jobs)


def report(laps: list[Lap], every_cell: bool) -> None:
    times = [f"{side} ms" for side in SIDES]
    table = Printer(44, "notebook", *times, "speed-up", "stock jobs", "Skiff jobs")
    for run in RUNS:
        of_run = [lap for lap in laps if lap[0].run == run]
        for notebook in dict.fromkeys(lap[0].notebook for lap in of_run):
            of_notebook = [lap for lap in of_run if lap[0].notebook == notebook]
            print_row(table, f"{run} run, {notebook}", of_notebook)
            for lap in of_notebook if every_cell else []:
                print_row(table, "  " + lap[0].name, [lap])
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
    sides = [in_new_process(run_notebooks, side, options.notebooks, options.data) for side in SIDES]
    laps: list[Lap] = list(zip(*sides, strict=True))
    report(laps, options.cells)
    differing = [lap for lap in laps if any(cell.value != lap[0].value for cell in lap)]
    for lap in differing:
        print(f"\n{lap[0].notebook}, {lap[0].name}:")
        for side, cell in zip(SIDES, lap, strict=True):
            print(f"  {side}: {cell.value}")
    print(f"\n{len(laps) - len(differing)} of {len(laps)} cells gave the same value.")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
