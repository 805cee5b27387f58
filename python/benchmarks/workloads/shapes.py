"""The eight shapes of `bin/bench small`, from Python, over tables of the same sizes."""

import functools

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

TABLES = {
    "orders": """SELECT id AS key, pmod(hash(id), 1500) AS customer,
        concat('p', id % 5) AS priority,
        CAST(pmod(xxhash64(id), 40000000) / 100 AS DECIMAL(12, 2)) AS total
        FROM range(0, 15000, 1, 1)""",
    "lines": """SELECT concat('f', id % 3) AS flag, concat('s', id % 2) AS status,
        pmod(hash(id), 50) AS quantity, int(id % 2500) AS day,
        CAST(pmod(xxhash64(id), 9000000) / 100 AS DECIMAL(12, 2)) AS price
        FROM range(0, 60000, 1, 1)""",
    "customers": "SELECT id AS customer, concat('m', id % 5) AS segment FROM range(0, 1500, 1, 1)",
}


def generate(spark: SparkSession, folder: str) -> None:
    for name, query in TABLES.items():
        spark.sql(query).write.parquet(f"{folder}/{name}")
    spark.sql(TABLES["orders"]).write.csv(f"{folder}/text")


@functools.cache
def table(spark: SparkSession, folder: str, name: str) -> DataFrame:
    if name == "text":
        schema = "key long, customer long, priority string, total decimal(12, 2)"
        return spark.read.csv(f"{folder}/text", schema)
    return spark.read.parquet(f"{folder}/{name}")


def shape(name: str, spark: SparkSession, folder: str, scratch: str, n: int) -> object:
    orders, lines, customers, text = (table(spark, folder, each) for each in [*TABLES, "text"])
    frame = {
        "key lookup": lambda: orders.where(F.col("key") == n * 331).limit(1),
        "filtered count": lambda: lines.where(F.col("quantity") > n).groupBy().count(),
        "ordered group-by": lambda: (
            lines.where(F.col("day") <= 2400 - n)
            .groupBy("flag", "status")
            .agg(F.sum("quantity"), F.sum("price"), F.count(F.lit(1)))
            .orderBy("flag", "status")
        ),
        "top 5": lambda: (
            orders.where(F.col("customer") > n).orderBy(F.desc("total"), "key").limit(5)
        ),
        "join and group-by": lambda: (
            orders.where(F.col("total") > 1000 + n)
            .join(customers, "customer")
            .groupBy("segment")
            .agg(F.sum("total"))
        ),
        "top 3 per group": lambda: (
            orders.where(F.col("customer") > n)
            .select(
                "key",
                F.row_number()
                .over(Window.partitionBy("priority").orderBy(F.desc("total"), "key"))
                .alias("place"),
            )
            .where(F.col("place") <= 3)
        ),
        "20 literal rows": lambda: (
            spark.createDataFrame([(f"k{i % 4}", i + n) for i in range(20)], "k string, v int")
            .groupBy("k")
            .agg(F.sum("v"))
        ),
        "CSV group-by": lambda: (
            text.where(F.col("total") > 1000 + n).groupBy("priority").agg(F.sum("total"))
        ),
    }[name]()
    return sorted(map(tuple, frame.collect()))


NAMES = (
    "key lookup, filtered count, ordered group-by, top 5, join and group-by, top 3 per group, "
    "20 literal rows, CSV group-by"
)
STEPS = {name: functools.partial(shape, name) for name in NAMES.split(", ")}
