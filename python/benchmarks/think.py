"""Measures what pauses are worth. Each contender has a new process with default settings.

first: the first query on a CSV file after a pause, with the jar alone.
notebook: a notebook replayed in IPython, with a pause before each cell.
"""

import argparse
import csv
import datetime as dt
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from IPython.core.interactiveshell import InteractiveShell
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import skiff
from skiff._jvm import EXTENSION, EXTENSIONS_KEY
from skiff._setup import JAR

T = TypeVar("T")

ROWS = 200_000
FIRST_PAUSE = 6
CELL_PAUSE = 2
CELLS = {
    "open the orders": "orders = spark.read.csv(path, header=True, inferSchema=True)",
    "first rows": "value = orders.take(5)",
    "filtered group-by": (
        "value = orders.where('units > 2').groupBy('region').agg(F.sum('cents')).collect()"
    ),
    "count": "value = orders.count()",
    "by month": "value = orders.groupBy(F.trunc('day', 'month')).agg(F.max('weight')).collect()",
    "search the text": "value = orders.where(F.col('note').contains('gift 12')).count()",
    "open the customers": "people = spark.read.csv(people_path, header=True, inferSchema=True)",
    "join": "value = orders.join(people, 'customer').groupBy('tier', 'status').count().collect()",
    "top customers": (
        "value = orders.groupBy('email').sum('cents').orderBy('sum(cents)', 'email').tail(5)"
    ),
}


@dataclass(frozen=True)
class Lap:
    millis: float
    jobs: int
    answer: str


def write_orders(path: Path, seed: int) -> Path:
    draw = random.Random(seed)
    with open(path, "w", newline="") as file:
        out = csv.writer(file)
        columns = "id customer day region category status units cents weight email note"
        out.writerow(columns.split())
        for order in range(ROWS):
            customer = draw.randrange(20_000)
            out.writerow(
                [
                    order,
                    customer,
                    dt.date(2023, 1, 1) + dt.timedelta(draw.randrange(730)),
                    draw.choice(["north", "south", "east", "west"]),
                    draw.choice(["books", "garden", "kitchen", "music", "tools", "toys"]),
                    draw.choice(["delivered", "returned", "shipped"]),
                    draw.randint(1, 9),
                    draw.randrange(100, 20_000),
                    round(draw.uniform(0, 30), 3),
                    f"customer{customer}@example.org",
                    f"gift {draw.randrange(10**6)} to be left at back door {draw.randrange(10**4)}",
                ]
            )
    return path


def builder(think: bool | None) -> SparkSession.Builder:
    made = SparkSession.builder.master("local[2]").config("spark.ui.showConsoleProgress", False)
    return made.config("spark.skiff.think.enabled", False) if think is False else made


def timed(spark: SparkSession, action: Callable[[], Any]) -> Lap:
    jobs = spark.sparkContext._jsc.sc().dagScheduler().numTotalJobs
    before, start = jobs(), time.perf_counter()
    value = action()
    millis = (time.perf_counter() - start) * 1e3
    answer = sorted(map(str, value)) if isinstance(value, list) else value
    return Lap(millis, jobs() - before, str(answer))


def first_queries(think: bool | None, paths: list[Path]) -> list[Lap]:
    """`think` is None for stock Spark."""
    made = builder(think)
    if think is not None:
        made.config("spark.jars", str(JAR)).config(EXTENSIONS_KEY, EXTENSION)
    spark = made.getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    laps = []
    for least, path in enumerate(paths, start=2):
        orders = spark.read.csv(str(path), header=True, inferSchema=True)
        time.sleep(FIRST_PAUSE)

        def query(orders: Any = orders, least: int = least) -> Any:
            kept = orders.where(F.col("units") > least)
            return kept.groupBy("region").agg(F.sum("cents"), F.count("*")).collect()

        laps.append(timed(spark, query))
    spark.stop()
    return laps


def replay(think: bool, orders: Path, people: Path) -> tuple[list[Lap], float, float]:
    """Returns each cell's lap, the share of the pauses that was used, and the megabytes held."""
    shell = InteractiveShell.instance()
    names = shell.user_ns
    names.update(
        F=F, skiff=skiff, builder=builder(think), path=str(orders), people_path=str(people)
    )
    shell.run_cell("spark = skiff.configure(builder).getOrCreate(); value = None").raise_error()
    spark = names["spark"]
    spark.sparkContext.setLogLevel("OFF")
    laps = []
    for cell in CELLS.values():
        time.sleep(CELL_PAUSE)
        laps.append(timed(spark, lambda c=cell: shell.run_cell(c).raise_error() or names["value"]))
    thinker = getattr(spark._jvm, "dev.skiff.internal.think.Thinker").of(spark._jsc.sc())
    used = thinker.workedMillis() / 1e3 / (CELL_PAUSE * len(CELLS))
    held = spark.sql("SELECT sum(bytes) FROM skiff_cache()").first()[0] / 1e6
    spark.stop()
    return laps, used, held


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def race_first(folder: Path) -> bool:
    paths = [write_orders(folder / f"orders{seed}.csv", seed) for seed in range(2)]
    print(f"{ROWS:,} rows, {paths[1].stat().st_size / 1e6:.1f} MB, a pause of {FIRST_PAUSE} s")
    contenders = {"stock": None, "Skiff": True}
    laps = {name: in_new_process(first_queries, on, paths) for name, on in contenders.items()}
    print(f"{'':<18}{'1st file ms':>12}{'2nd file ms':>12}{'x stock':>9}{'jobs':>6}")
    for name, (one, two) in laps.items():
        gain = laps["stock"][1].millis / two.millis
        print(f"{name:<18}{one.millis:>12.0f}{two.millis:>12.0f}{gain:>9.1f}{two.jobs:>6}")
    return len({tuple(lap.answer for lap in each) for each in laps.values()}) == 1


def race_notebook(folder: Path) -> bool:
    orders = write_orders(folder / "orders.csv", 0)
    people = folder / "people.csv"
    people.write_text("customer,tier\n" + "".join(f"{n},t{n % 7}\n" for n in range(20_000)))
    (off, _, held_off), (on, used, held_on) = (
        in_new_process(replay, think, orders, people) for think in (False, True)
    )
    print(f"{'cell':<22}{'think off ms':>14}{'think on ms':>14}{'gain':>8}")
    rows = [(name, a.millis, b.millis) for name, a, b in zip(CELLS, off, on, strict=True)]
    rows.append(("total", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    for name, without, using in rows:
        print(f"{name:<22}{without:>14.0f}{using:>14.0f}{without / using:>7.1f}x")
    print(f"{'held at the end, MB':<22}{held_off:>14.1f}{held_on:>14.1f}")
    print(f"Used {used:.0%} of {len(CELLS)} pauses of {CELL_PAUSE} s.")
    return [lap.answer for lap in off] == [lap.answer for lap in on]


def main() -> int:
    races = {"first": race_first, "notebook": race_notebook}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("race", choices=races)
    race = races[parser.parse_args().race]
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(IPYTHONDIR=folder)
        agree = race(Path(folder))
    print("Answers", "agree" if agree else "DIFFER")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
