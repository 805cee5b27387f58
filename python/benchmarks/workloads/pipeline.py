"""The steps of a small pipeline: files, a table, a cache, a checkpoint and an RDD."""

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def trips(spark: SparkSession, lap: int) -> DataFrame:
    rows = [(n, f"stop {n % 6}", n % 3, n * 7 + lap) for n in range(50)]
    return spark.createDataFrame(rows, "trip int, stop string, zone int, metres int")


def totals(spark: SparkSession, lap: int) -> DataFrame:
    return trips(spark, lap).groupBy("stop", "zone").agg(F.sum("metres").alias("metres"))


def contents(frame: DataFrame) -> object:
    return sorted(map(tuple, frame.collect()))


def write_and_read(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    totals(spark, lap).write.parquet(f"{scratch}/totals")
    return contents(spark.read.parquet(f"{scratch}/totals"))


def write_by_zone(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    trips(spark, lap).write.partitionBy("zone").json(f"{scratch}/trips")
    return contents(spark.read.json(f"{scratch}/trips"))


def table(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    totals(spark, lap).write.saveAsTable("totals", mode="overwrite")
    spark.sql("INSERT INTO totals SELECT 'all', zone, sum(metres) FROM totals GROUP BY zone")
    return contents(spark.table("totals"))


def cache(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    kept = totals(spark, lap).cache()
    result = kept.count(), contents(kept.groupBy("zone").sum("metres"))
    kept.unpersist()
    return result


def checkpoint(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    kept = totals(spark, lap).localCheckpoint()
    return contents(kept.join(trips(spark, lap), "stop").groupBy("stop").count())


def rdd(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    return sorted(totals(spark, lap).rdd.map(lambda row: row.metres).collect())


STEPS = {
    step.__name__: step for step in (write_and_read, write_by_zone, table, cache, checkpoint, rdd)
}
