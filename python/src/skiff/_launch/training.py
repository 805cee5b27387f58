"""Loads the classes that everyday programs need, in a JVM that records them. Prints each step."""

import importlib.util
import os
import sys
from collections.abc import Callable

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import skiff


def sales(spark: SparkSession) -> DataFrame:
    rows = [(n, f"name {n % 3}", n / 7, [n]) for n in range(20)]
    return spark.createDataFrame(rows, "id int, name string, price double, tags array<int>")


def queries(spark: SparkSession) -> None:
    rows = sales(spark).withColumn("day", F.date_add(F.lit("2024-01-01").cast("date"), "id"))
    names = spark.createDataFrame([("name 1", 1)], ["name", "n"])
    rows.groupBy("name").agg(F.sum("price"), F.avg("id"), F.countDistinct("day")).collect()
    rows.join(names, "name", "left").where(F.col("id").isin(1, 2)).orderBy(F.desc("day")).collect()
    rank = F.row_number().over(Window.partitionBy("name").orderBy("price"))
    label = F.when(F.col("id") > 3, F.upper(F.trim("name"))).otherwise("none")
    rows.select(rank, label, F.round("price", 1), F.explode("tags")).distinct().count()
    rows.createOrReplaceTempView("sales")
    text = "SELECT year(day), max(price) FROM sales WHERE name LIKE 'n%' GROUP BY 1 LIMIT 5"
    spark.sql(text)._jdf.showString(5, 20, False)


def files(spark: SparkSession) -> None:
    for kind in ("parquet", "csv", "json"):
        sales(spark).drop("tags").write.option("header", True).save(kind, kind)
        read = spark.read.load(kind, kind, header=True, inferSchema=True)
        read.where("id > 1").groupBy("name").count().collect()
    sales(spark).write.partitionBy("name").saveAsTable("saved")
    spark.table("saved").cache().count()


def python(spark: SparkSession) -> None:
    rows = sales(spark)
    rows.select(F.udf(lambda n: n + 1, "int")("id"), F.udf(repr)("name")).collect()
    rows.rdd.map(len).sum()
    if importlib.util.find_spec("pandas"):
        spark.createDataFrame(rows.toPandas()).count()


def jobs(spark: SparkSession) -> None:
    spark.conf.set("spark.skiff.local.enabled", False)
    rows = spark.read.parquet("parquet")
    rows.join(rows.groupBy("name").count(), "name").orderBy("id").collect()


STEPS: dict[str, Callable[[SparkSession], None]] = {
    "running queries": queries,
    "writing and reading files": files,
    "calling Python": python,
    "running Spark's jobs": jobs,
}

if __name__ == "__main__":
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    print("starting Spark", flush=True)
    session = skiff.configure(SparkSession.builder.master("local[2]")).getOrCreate()
    for name, step in STEPS.items():
        print(name, flush=True)
        step(session)
    session.stop()
    # The list is complete once the JVM has exited.
    jvm = session.sparkContext._gateway.proc  # type: ignore[union-attr]
    jvm.stdin.close()
    jvm.wait()
