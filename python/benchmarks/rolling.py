"""Counts the high rolling correlations among 1,000 series, in Skiff, a NumPy loop and pandas."""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pyspark.sql import SparkSession
from sessions import builder
from tables import Printer, ratio

import skiff

DAYS = 365
SERIES = 1000
WINDOW = 30
RUNS = 5
# name: the share of values that are missing, and min_periods
CASES = {"no gaps": (0.0, WINDOW), "2% gaps": (0.02, WINDOW), "2% gaps, min 20": (0.02, 20)}


def write_prices(path: Path, gaps: float) -> None:
    random = np.random.default_rng(0)
    values = 100 + random.normal(size=(DAYS, SERIES)).cumsum(axis=0)
    values[random.random(values.shape) < gaps] = np.nan
    frame = pd.DataFrame(values, columns=[f"s{i}" for i in range(SERIES)])
    frame.rename_axis("day").reset_index().to_parquet(path)


def with_skiff(spark: SparkSession, path: Path, least: int, series: int, bound: float) -> int:
    prices = spark.read.parquet(str(path))
    if series < SERIES:
        prices = prices.select(prices.columns[: series + 1])
    return skiff.rolling_corr(prices, "day", WINDOW, least).filter(f"corr > {bound}").count()


def with_numpy(path: Path, least: int, bound: float) -> int:
    """`corrcoef` gives NaN for a column with a gap, so a lower `least` needs matrix products."""
    values = pd.read_parquet(path).drop(columns="day").to_numpy()
    count = 0
    for end in range(least, DAYS + 1):
        window = values[max(0, end - WINDOW) : end]
        if least == WINDOW:
            matrix = np.corrcoef(window, rowvar=False)
        else:
            present = np.isfinite(window).astype(float)
            x = np.nan_to_num(window - np.nanmean(window, axis=0))
            n, sums = present.T @ present, x.T @ present
            spread = n * ((x * x).T @ present) - sums * sums
            matrix = (n * (x.T @ x) - sums * sums.T) / np.sqrt(spread * spread.T)
            matrix[n < least] = np.nan
        count += np.count_nonzero(matrix > bound) - np.count_nonzero(matrix.diagonal() > bound)
    return int(count // 2)


def with_pandas(path: Path, least: int, series: int, bound: float) -> int:
    prices = pd.read_parquet(path).drop(columns="day").iloc[:, :series]
    matrices = prices.rolling(WINDOW, least).corr().to_numpy().reshape(DAYS, series, series)
    return int(np.count_nonzero(np.triu(matrices > bound, 1)))


def timed(count: Callable[[float], int], run: int) -> tuple[float, int]:
    start = time.perf_counter()
    answer = count(0.85 + run / 1e4)
    return time.perf_counter() - start, answer


def race(
    table: Printer, spark: SparkSession, name: str, path: Path, least: int, series: int
) -> bool:
    ours = [timed(partial(with_skiff, spark, path, least, SERIES), run) for run in range(RUNS + 1)]
    loops = [timed(partial(with_numpy, path, least), run) for run in range(3)]
    pandas, expected = timed(partial(with_pandas, path, least, series), 0)
    agree = expected == with_skiff(spark, path, least, series, 0.85) and all(
        a[1] == b[1] for a, b in zip(ours, loops, strict=False)
    )
    warm, loop = (statistics.median(lap[0] for lap in laps) for laps in (ours[1:], loops))
    route = skiff.history(spark).tail(1)[0].route
    verdict = "agree" if agree else "DIFFER"
    table.row(name, warm, ours[0][0], loop, ratio(loop / warm), pandas, ours[0][1], verdict, route)
    return agree


def without_rows(spark: SparkSession, path: Path) -> None:
    pd.read_parquet(path).iloc[:0].to_parquet(path)
    laps = []
    for run in range(RUNS):
        seconds, _ = timed(partial(with_skiff, spark, path, WINDOW, SERIES), run)
        laps.append((seconds * 1e3, skiff.history(spark).tail(1)[0].millis))
    total, engine = (statistics.median(each) for each in zip(*laps, strict=True))
    print(f"No rows: {total:.0f} ms in all, of which {engine:.0f} ms after planning")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pandas-series",
        type=int,
        default=100,
        help="how many of the series pandas gets; its time grows with their square",
    )
    series = min(SERIES, parser.parse_args().pandas_series)
    spark = skiff.configure(builder()).getOrCreate()
    times = "Skiff s", "its first run", "NumPy loop", "gain", f"pandas on {series} series"
    table = Printer(16, "data", *times, "rows", "answers", "route")
    agree = True
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, (gaps, least)) in enumerate(CASES.items()):
            path = Path(folder, f"{number}.parquet")
            write_prices(path, gaps)
            agree &= race(table, spark, name, path, least, series)
        without_rows(spark, path)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
