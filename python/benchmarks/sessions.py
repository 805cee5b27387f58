"""How the benchmarks start Spark."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from pyspark.sql import SparkSession

T = TypeVar("T")
SERVERS: list[object] = []

os.environ.update(
    SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, PYARROW_IGNORE_TIMEZONE="1"
)


def builder() -> SparkSession.Builder:
    """Has default settings, but for showing neither progress nor logs."""
    quiet = {"spark.ui.showConsoleProgress": False, "spark.log.level": "OFF"}
    return SparkSession.builder.master("local[2]").config(map=quiet)


def sail() -> SparkSession.Builder:
    """Starts Sail's server in this process."""
    from pysail.spark import SparkConnectServer

    server = SparkConnectServer("127.0.0.1")
    server.start()
    SERVERS.append(server)
    return SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}")


def jobs_so_far(spark: SparkSession) -> int:
    return spark.sparkContext._jsc.sc().dagScheduler().numTotalJobs()


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()
