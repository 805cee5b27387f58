"""Inputs on which the package has had to match PySpark in more than its rows."""

import time

import pandas as pd
import pytest
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StructField, StructType

import skiff


def test_a_null_in_a_field_declared_not_null(spark, parity):
    schema = StructType([StructField("a", IntegerType(), False)])
    rows = spark.createDataFrame([(None,), (5,)], schema, verifySchema=False)
    assert rows.collect() == [(0,), (5,)]
    assert parity.last_route() == "fallback"
    assert rows.union(rows).collect() == [(0,), (5,)] * 2


@pytest.mark.parametrize("count", [-1, 0, 1])
def test_tail(spark, parity, count):
    parity.runs_locally(lambda: spark.range(0, 9, 1, 3).tail(count))


def test_groups_that_the_user_has_spread_run_side_by_side(spark, parity, tmp_path):
    def meet(group):
        """Each group waits until some other has started too."""
        (tmp_path / str(group.id[0])).touch()
        deadline = time.time() + 60
        while len(list(tmp_path.iterdir())) < 2 and time.time() < deadline:
            time.sleep(0.01)
        return pd.DataFrame({"met": [time.time() < deadline]})

    groups = spark.range(0, 8, 1, 1).repartition(8, "id").groupBy("id")
    assert groups.applyInPandas(meet, "met boolean").collect() == [(True,)] * 8
    assert parity.last_route() == "local"


def test_a_udf_under_the_profiler(spark):
    """PySpark then makes the JVM's function with more arguments."""
    function = F.udf(lambda n: n + 1, "long")._unwrapped
    seen = []

    def original(self, func, **kwargs):
        seen.append(kwargs)
        return self._create_judf(func)

    skiff._patches.create_udf(original, function, function.func, new=1)
    assert seen == [{"new": 1}]


def test_to_arrow_falls_back_on_sparks_own_path(spark, parity):
    with parity.setting("spark.skiff.memory.maxBytes", "1m"):
        table, jobs = parity.jobs_started_by(spark.range(200_000).toArrow)
    assert table["id"].to_pylist() == list(range(200_000))
    assert jobs == 1
    assert "fallback" in [row.route for row in skiff.history(spark).tail(2)]
