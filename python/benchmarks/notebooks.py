"""Notebooks for race.py.

Each is a generator of (cell name, value), given a session, a data folder and a scratch folder.
Every run has new data, and takes its literals from that data.
"""

import csv
import datetime as dt
import json
import random
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from pyspark.sql import DataFrame, Row, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.testing import assertDataFrameEqual

Cells = Iterator[tuple[str, object]]

REGIONS = ["north", "south", "east", "west"]
CATEGORIES = ["books", "garden", "kitchen", "music", "tools", "toys"]


def generate(folder: Path, seed: int) -> Path:
    draw = random.Random(seed)
    folder.mkdir()
    with open(folder / "orders.csv", "w", newline="") as file:
        orders = csv.writer(file)
        orders.writerow(["id", "customer", "day", "category", "units", "cents"])
        for order in range(10_000):
            day = dt.date(2023, 1, 1) + dt.timedelta(draw.randrange(730))
            cents = draw.randrange(100, 20_000) if draw.random() < 0.97 else None
            what = [draw.choice(CATEGORIES), draw.randint(1, 5), cents]
            orders.writerow([order, draw.randrange(500), day, *what])
    with open(folder / "customers.json", "w") as file:
        for customer in range(520):
            email = f"user{draw.randrange(10**6)}@{draw.choice(['a.org', 'b.com', 'c.net'])}"
            record = {"customer": customer, "region": draw.choice(REGIONS), "email": email}
            print(json.dumps(record | {"likes": draw.sample(CATEGORIES, 2)}), file=file)
    return folder


def rows(frame: DataFrame) -> list[str]:
    return sorted(map(str, frame.collect()))


def sales(spark: SparkSession, data: str, scratch: str) -> Cells:
    orders = spark.read.csv(f"{data}/orders.csv", header=True, inferSchema=True)
    customers = spark.read.json(f"{data}/customers.json")
    yield "read", (orders.dtypes, customers.dtypes, orders.count(), orders.take(5))

    usual = orders.agg(F.median("cents")).first()[0]
    orders = orders.fillna({"cents": int(usual)}).withColumn("total", F.col("cents") * orders.units)
    joined = orders.join(customers, "customer").withColumn("month", F.trunc("day", "month")).cache()
    yield "join and cache", joined.count()

    table = joined.groupBy("category").pivot("region").sum("total").orderBy("category")
    yield "pivot", table.toPandas().to_csv()

    monthly = joined.groupBy("region", "month").agg(F.sum("total").alias("total"))
    before = F.lag("total").over(Window.partitionBy("region").orderBy("month"))
    yield "month on month", rows(monthly.withColumn("change", F.col("total") - before))

    weekdays = joined.groupBy(F.date_format("day", "E").alias("weekday"), F.year("day"))
    yield "weekdays", rows(weekdays.agg(F.countDistinct("customer")))

    first = joined.groupBy("customer").agg(F.min("month").alias("cohort"))
    aged = joined.join(first, "customer").withColumn("age", F.months_between("month", "cohort"))
    yield "cohorts", rows(aged.where("age < 6").groupBy("cohort", "age").count())

    best = []
    for region in REGIONS:
        spent = joined.where(joined.region == region).groupBy("email").sum("total")
        best.append(spent.orderBy(F.desc("sum(total)"), "email").take(3))
    yield "best customers loop", best

    liked = customers.select("customer", F.explode("likes").alias("category"))
    yield "liked, never bought", liked.join(orders, ["customer", "category"], "anti").count()

    joined.createOrReplaceTempView("joined")
    large = f"SELECT region, category, count(*) FROM joined WHERE total > {usual} GROUP BY"
    yield "SQL roll-up", rows(spark.sql(f"{large} ROLLUP (region, category)"))

    monthly.write.partitionBy("region").parquet(f"{scratch}/monthly")
    yield "write", None

    yield "read back", rows(spark.read.parquet(f"{scratch}/monthly").where("region = 'west'"))
    joined.unpersist()


def python_code(spark: SparkSession, data: str, scratch: str) -> Cells:
    orders = spark.read.csv(f"{data}/orders.csv", header=True, inferSchema=True).dropna()
    customers = spark.read.json(f"{data}/customers.json")
    limit = orders.first().cents

    domain = F.udf(lambda email: email.partition("@")[2])
    yield "udf", rows(customers.groupBy(domain("email")).count())

    yield "udf, first rows", [customers.select(domain("email")).take(n) for n in (3, 5, 10)]

    @F.pandas_udf("long")
    def capped(cents: pd.Series) -> pd.Series:
        return cents.clip(upper=limit)

    yield "pandas udf", rows(orders.groupBy("category").agg(F.sum(capped("cents"))))

    def dearest(group: pd.DataFrame) -> pd.DataFrame:
        return group.sort_values(["cents", "id"]).tail(2)

    by_category = orders.groupBy("category")
    yield "applyInPandas", rows(by_category.applyInPandas(dearest, orders.schema))

    def dear(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        return (batch[batch.cents > limit] for batch in batches)

    yield "mapInPandas", orders.mapInPandas(dear, orders.schema).count()

    yield "toArrow", orders.where(orders.cents < limit).toArrow().num_rows

    yield "toLocalIterator", sum(row.units for row in orders.toLocalIterator())


def unit_tests(spark: SparkSession, data: str, scratch: str) -> Cells:
    with open(f"{data}/customers.json") as file:
        people = [json.loads(line) for line in file][:40]
    for start in range(0, 40, 8):
        some = people[start : start + 8]
        frame = spark.createDataFrame(some)
        expected = [Row(like=like) for like in {like for each in some for like in each["likes"]}]
        likes = frame.select(F.explode("likes").alias("like")).distinct()
        assertDataFrameEqual(likes, spark.createDataFrame(expected))
        managers = spark.createDataFrame([(some[0]["region"], "Ana")], "region string, boss string")
        bossed = frame.join(managers, "region", "left").select("email", "boss")
        yield f"tests {start // 8 + 1}", (rows(bossed), frame.where("customer < 0").isEmpty())


def pandas_api(spark: SparkSession, data: str, scratch: str) -> Cells:
    import pyspark.pandas as ps

    warnings.simplefilter("ignore", ps.utils.PandasAPIOnSparkAdviceWarning)
    orders = ps.read_csv(f"{data}/orders.csv").dropna()
    yield "head", orders.head().to_pandas().to_csv()

    orders["total"] = orders.cents * orders.units
    yield "groupby", orders.groupby("category").total.sum().sort_index().to_dict()

    merged = orders.merge(ps.read_json(f"{data}/customers.json"), on="customer")
    yield "merge", merged[merged.total > orders.total.median()].region.value_counts().to_dict()

    yield "nlargest", orders.nlargest(5, ["total", "id"]).to_pandas().to_csv()

    yield "cumsum", orders.units.cumsum().tail(3).to_list()


NOTEBOOKS = {each.__name__: each for each in (sales, python_code, unit_tests, pandas_api)}
