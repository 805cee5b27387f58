import datetime as dt
from decimal import Decimal

import pandas as pd
import pytest
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.ml.linalg import Vectors
from pyspark.sql import Row
from pyspark.sql import functions as F
from pyspark.testing import assertDataFrameEqual

import skiff

EVERY_TYPE = (
    2**62,
    float("nan"),
    "Zoë 🙂",
    b"\x00\xff",
    Decimal("1.50"),
    dt.date(1500, 1, 1),
    dt.datetime(2024, 3, 10, 2, 30),
    dt.timedelta(days=1, microseconds=1),
    [1, None],
    {"k": [-0.0]},
    Row(inner=True),
)
INPUTS = {
    "every type": ([EVERY_TYPE, (None,) * len(EVERY_TYPE), EVERY_TYPE], None),
    "rows": ([Row(b=1, a="x"), Row(b=2, a=None)], None),
    "dicts": ([{"b": 1}, {"a": "x", "b": 2}], None),
    "names": ([[1, 2], [3, 4]], ["a", "b"]),
    "a schema": ([(1, 0.1)], "a tinyint not null, b float"),
    "single values": (["a", None, "c"], "string"),
    "nothing": ([], "a int"),
    "vectors": ([(Vectors.dense(1, 2),), (Vectors.sparse(2, {0: 1}),)], ["v"]),
    "several batches": ([(i,) for i in range(2500)], ["i"]),
    "pandas": (pd.DataFrame({"a": [1.5, None], "t": pd.to_datetime(["2024-01-01"] * 2)}), None),
}


@pytest.mark.parametrize("name", INPUTS)
def test_rows_schema_and_partitions(spark, parity, name):
    def read():
        frame = spark.createDataFrame(*INPUTS[name])
        return frame.schema, frame.select("*", F.spark_partition_id(), F.rand(7)).collect()

    parity.runs_locally(read)


@pytest.mark.parametrize(
    ("data", "schema", "error"),
    [
        ([("one",)], "a int", PySparkTypeError),
        ([(None,)], "a int not null", PySparkValueError),
        ([], None, PySparkValueError),
    ],
)
def test_checks(spark, parity, data, schema, error):
    expected, actual = parity.fails(lambda: spark.createDataFrame(data, schema), error)
    assert str(actual) == str(expected)


def test_later_changes_to_the_list_are_not_seen(spark):
    data = [[1]]
    frame = spark.createDataFrame(data, ["a"])
    data[0][0] = 2
    assert frame.collect() == [Row(a=1)]


def test_only_stock_scans_through_a_python_worker(spark, parity):
    def lineage():
        frame = spark.createDataFrame([(1,)])
        return frame._jdf.queryExecution().analyzed().rdd().toDebugString()

    assert "PythonRDD[" not in lineage()
    with parity.stock():
        assert "PythonRDD[" in lineage()


def test_a_test_on_literal_rows_starts_no_job(spark, parity):
    def check():
        orders = spark.createDataFrame([("a", 1), ("a", 2), ("b", 5)], ["who", "n"])
        totals = orders.groupBy("who").agg(F.sum("n").alias("n"))
        assertDataFrameEqual(totals, spark.createDataFrame([("b", 5), ("a", 3)], ["who", "n"]))

    parity.runs_locally(check)


def test_pruned_and_widened_frames_are_merged_too(spark, parity):
    def union():
        narrow = spark.createDataFrame([(1, "a"), (None, "b")], "n int, text string")
        wide = spark.createDataFrame([(2**40, "c")], "n long, text string")
        return narrow.union(wide).union(narrow).select("n").collect()

    parity.runs_locally(union)
    assert skiff.history(spark).collect()[-1].rewrites == ["MergeLiteralFrames"]


def test_a_loop_of_unions_becomes_one_relation(spark, parity):
    def loop():
        frame = spark.createDataFrame([], "n long, text string")
        for n in range(5):
            frame = frame.union(spark.createDataFrame([(n, "a"), (None, None)], frame.schema))
        return frame.collect()

    parity.runs_locally(loop)
    assert skiff.history(spark).collect()[-1].rewrites == ["MergeLiteralFrames"]
