"""Programs whose time goes to building queries: tests, long chains and lists, element loops."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def unit_test(spark: SparkSession, n: int) -> object:
    """Has names and values that no other has."""
    sku = f"sku_{n}"
    stock = spark.createDataFrame(
        [(" ab-1", 3, n), ("CD-2 ", 0, None), ("ef-3", 9, 2)], f"{sku} string, held int, shop int"
    )
    shops = spark.createDataFrame([(2, f"quay {n}"), (n, "mill")], "shop int, place string")
    stock = stock.withColumn("code", F.lower(F.trim(sku)))
    stock = stock.withColumn("state", F.when(F.col("held") > 0, "in").otherwise("out"))
    checks = (
        stock.select("code", "state"),
        stock.join(shops, "shop", "left").select("code", "place"),
        stock.groupBy("state").agg(F.min("held").alias("least")),
        stock.where(F.col("shop").isNull()).select("held"),
    )
    return sorted(map(tuple, checks[n % len(checks)].collect()), key=repr)


def unit_tests(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    return [unit_test(spark, 10 + 100 * lap + n) for n in range(100)]


def added_columns(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    frame = spark.range(0, 10, 1, 1)
    for n in range(200):
        frame = frame.withColumn(f"times_{n}", F.col("id") * n - lap)
    return frame.collect()


def renamed_columns(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    frame = spark.range(0, 10, 1, 1).selectExpr(
        *(f"id * {n} - {lap} AS OLD{n}" for n in range(200))
    )
    for n in range(200):
        frame = frame.withColumnRenamed(f"OLD{n}", f"new_{n}")
    return frame.collect()


def long_list(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    wanted = [3 * n + lap for n in range(10_000)]
    return spark.range(0, 1000, 1, 1).where(F.col("id").isin(wanted)).count()


def element_loop(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    import pyspark.pandas as ps

    frame = ps.DataFrame({"day": [(n + lap) // 3 for n in range(40)], "streak": [1] * 40})
    for n in range(1, len(frame)):
        if frame.loc[n, "day"] == frame.loc[n - 1, "day"]:
            frame.loc[n, "streak"] = frame.loc[n - 1, "streak"] + 1
    return frame.to_pandas().to_dict("list")


STEPS = {
    step.__name__: step
    for step in (unit_tests, added_columns, renamed_columns, long_list, element_loop)
}
