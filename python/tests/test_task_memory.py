"""Skiff's operators in tasks that have hardly any memory, beside operators that want all of it."""

PROGRAM = """
import skiff
from pyspark.sql import SparkSession, functions as F

settings = {
    "spark.memory.fraction": 0.02,
    "spark.buffer.pageSize": "2m",
    "spark.unsafe.exceptionOnMemoryLeak": True,
    "spark.sql.shuffle.partitions": 2,
    "spark.skiff.local.enabled": False,
    "spark.skiff.strict": True,
}
spark = skiff.configure(SparkSession.builder.master("local[2]").config(map=settings)).getOrCreate()

def rows(count):
    text = "concat('é', id % 90000, repeat('-', 200)) text"
    return spark.range(0, count, 1, 2).selectExpr("id", "id % 9000 k", "hash(id) % 7 x", text)

def top():
    ranked = rows(200_000).selectExpr("*", "rank() OVER (PARTITION BY k ORDER BY x) r")
    return ranked.where("r <= 3")

def guard_below_groups():
    return rows(200_000).groupBy(F.udf(lambda s: s.upper(), useArrow=False)("text")).count()

def guard_below_a_sort():
    shouted = F.udf(lambda s: s.upper(), useArrow=False)("text").alias("s")
    return rows(100_000).select("id", shouted).sortWithinPartitions("s")

def sliding():
    frame = "OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 40 FOLLOWING)"
    return rows(60_000).selectExpr("id", f"min(text) {frame} a", f"avg(x / 3) {frame} b")

for query in top, guard_below_groups, guard_below_a_sort, sliding:
    spark.conf.set("spark.skiff.enabled", False)
    expected = sorted(query().select(F.xxhash64("*")).collect())
    spark.conf.set("spark.skiff.enabled", True)
    same = sorted(query().select(F.xxhash64("*")).collect()) == expected
    print(same, *skiff.history(spark).collect()[-1].rewrites)

series = rows(30_000).selectExpr("id", *(f"double(hash(id, {n})) c{n}" for n in range(4)))
print(skiff.rolling_corr(series, "id", 4000).where("abs(corr) < 0.1").count())
"""


def test_operators_give_sparks_rows(python):
    assert python("-c", PROGRAM).splitlines() == [
        "True KeepTopRowsPerGroup",
        "True TranslatePythonUdfs",
        "True TranslatePythonUdfs",
        "True SlideWindowAggregates",
        str(6 * (30_000 - 3_999)),
    ]
