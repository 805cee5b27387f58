"""Times a running count, element by element, in pandas, skiff.frame and pyspark.pandas."""

import sys
import time
import warnings
from typing import Any

import pandas as pd
from sessions import builder
from tables import Printer

import skiff

ROWS = 10_000
# In stock each write makes the plan deeper, so it gets only the first rows.
STOCK_ROWS = 15


def count_runs(elements: Any, rows: int) -> float:
    """Returns the microseconds that a row took."""
    start = time.perf_counter()
    for i in range(rows):
        same = i > 0 and elements[i, "key"] == elements[i - 1, "key"]
        elements[i, "run"] = int(elements[i - 1, "run"]) + 1 if same else 1
    return (time.perf_counter() - start) / rows * 1e6


def main() -> int:
    warnings.simplefilter("ignore")
    spark = skiff.configure(builder()).getOrCreate()
    agree = True
    for lap in range(2):
        source = spark.range(ROWS).selectExpr("id", f"id div {3 + lap} AS key", "0L AS run")
        pandas: pd.DataFrame = source.toPandas()
        frame = skiff.frame(source)
        micros = {
            "pandas .loc": count_runs(pandas.loc, ROWS),
            "skiff.frame .at": count_runs(frame.at, ROWS),
        }
        expected = pandas["run"].tolist()
        agree &= frame["run"].tolist() == expected
        for name, enabled, rows in ("stock", False, STOCK_ROWS), ("Skiff", True, ROWS):
            spark.conf.set("spark.skiff.enabled", enabled)
            on_spark = source.pandas_api("id")
            micros[f"pyspark.pandas .loc, {name}"] = count_runs(on_spark.loc, rows)
            agree &= on_spark["run"].head(rows).tolist() == expected[:rows]
    table = Printer(30, "through", "us a row")
    for name, each in micros.items():
        table.row(name, each)
    print("Answers", "agree" if agree else "DIFFER")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
