"""Runs the examples in PySpark's docstrings with Skiff, and then those that fail without it."""

import argparse
import contextlib
import doctest
import importlib
import io
import multiprocessing
import os
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pyspark.sql import SparkSession

import skiff

MODULES = (
    "sql.functions.builtin sql.dataframe sql.column sql.session sql.readwriter sql.group "
    "sql.window pandas.frame pandas.series pandas.indexing"
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
DIFFERENCES = Path(__file__).with_name("differences.txt")


def session(with_skiff: bool) -> SparkSession:
    settings = {"spark.ui.showConsoleProgress": False, "spark.log.level": "OFF"}
    builder = SparkSession.builder.master("local[4]").config(map=settings)
    if with_skiff:
        checks = {"spark.skiff.strict": True, "spark.skiff.planning.check": True}
        skiff.configure(builder.config(map=checks))
    return builder.getOrCreate()


def failures(modules: list[str], only: set[str] | None) -> tuple[int, dict[str, str]]:
    """Returns how many docstrings ran, and what each that failed has printed."""
    warnings.simplefilter("ignore")
    count, failed = 0, {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in modules:
            module = importlib.import_module(f"pyspark.{name}")
            for test in doctest.DocTestFinder().find(module):
                if test.examples and (only is None or test.name in only):
                    spark = session(with_skiff=only is None)
                    test.globs.update(spark=spark, sc=spark.sparkContext, path=folder)
                    if name.startswith("pandas"):
                        test.globs["ps"] = importlib.import_module("pyspark.pandas")
                    report = io.StringIO()
                    with contextlib.redirect_stderr(io.StringIO()):
                        result = doctest.DocTestRunner(optionflags=FLAGS).run(
                            test, out=report.write
                        )
                    count += 1
                    if result.failed:
                        failed[test.name] = report.getvalue()
    return count, failed


def in_new_process(modules: list[str], only: set[str] | None) -> tuple[int, dict[str, str]]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(failures, modules, only).result()


def main() -> int:
    parser = argparse.ArgumentParser("bin/doctests", description=__doc__)
    parser.add_argument("modules", nargs="*", default=MODULES.split(), help=f"of {MODULES}")
    modules = parser.parse_args().modules
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
        PYARROW_IGNORE_TIMEZONE="1",
        SKIFF_ARCHIVE="0",
    )
    lines = DIFFERENCES.read_text().splitlines()
    listed = {f"pyspark.{line}" for line in lines if line and not line.startswith("#")}
    count, failed = in_new_process(modules, None)
    unlisted = failed.keys() - listed
    stock = in_new_process(modules, unlisted)[1] if unlisted else {}
    for name in sorted(unlisted - stock.keys()):
        print(f"== {name}\n{failed[name]}")
    print(
        f"Of {count} docstrings, {len(stock)} fail without Skiff too, {len(failed) - len(unlisted)}"
        f" differ as listed, and {len(unlisted) - len(stock)} fail only with Skiff."
    )
    return 1 if len(unlisted) > len(stock) else 0


if __name__ == "__main__":
    sys.exit(main())
