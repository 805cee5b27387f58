"""Shuffles 2 GB that do not compress, on PySpark's heap of 1 GB."""

import functools

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ROWS, LONGS = 8_000_000, 32


def shuffle(partitions: int, spark: SparkSession, folder: str, scratch: str, lap: int) -> object:
    noise = [F.xxhash64("id", F.lit(lap * LONGS + n)).alias(f"n{n}") for n in range(LONGS)]
    rows = spark.range(0, ROWS, 1, 16).select(noise).repartition(partitions, "n0")
    hashes = rows.select(F.xxhash64("*", F.spark_partition_id()).alias("hash"))
    return hashes.select(F.bit_xor("hash")).collect()[0][0]


STEPS = {f"into_{count}": functools.partial(shuffle, count) for count in (200, 400)}
