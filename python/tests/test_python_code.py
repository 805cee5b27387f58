"""Users' Python code runs in Spark's workers, and in one pass over one source with no job."""

import os
import zipfile
from collections.abc import Iterator

import pandas as pd
import pytest
from pyspark import TaskContext
from pyspark.errors import PythonException
from pyspark.sql import Window
from pyspark.sql import functions as F

import skiff


@pytest.fixture(autouse=True)
def untranslated(parity):
    with parity.setting("spark.skiff.udf.enabled", False):
        yield


@pytest.fixture
def numbers(spark):
    return lambda: spark.range(0, 9, 1, 2).select(
        "id", F.nullif(F.col("id") % 3, F.lit(2)).alias("k")
    )


def unordered(frame):
    return sorted(frame.collect(), key=repr)


def runs_on_spark(parity, action):
    with parity.stock():
        expected = action()
    assert action() == expected
    assert skiff.history(parity.spark).tail(1)[0].reason.startswith("user_code:")


@pytest.mark.parametrize("arrow", [False, True])
def test_udf(parity, numbers, arrow):
    text = F.udf(lambda value: f"<{value}>", "string", useArrow=arrow)
    parity.runs_locally(lambda: numbers().select(text(text("k")), text("id")).collect())
    runs_on_spark(parity, lambda: numbers().where(text("k") == "<1>").take(2))
    parity.runs_locally(lambda: unordered(numbers().groupBy(text("k")).count()))


def test_pandas_udfs(parity, numbers):
    @F.pandas_udf("long")
    def batch_total(values: pd.Series) -> pd.Series:
        return values * 0 + values.sum()

    @F.pandas_udf("long")
    def doubled(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return (batch * 2 for batch in batches)

    @F.pandas_udf("double")
    def middle(values: pd.Series) -> float:
        return values.median()

    parity.runs_locally(lambda: numbers().select(batch_total("id"), doubled("id")).collect())
    runs_on_spark(parity, lambda: unordered(numbers().groupBy("k").agg(middle("id"))))
    window = Window.partitionBy("k").orderBy("id").rowsBetween(-1, 0)
    runs_on_spark(parity, lambda: unordered(numbers().select("id", middle("id").over(window))))


def test_map_in_pandas_and_arrow_see_each_partition(parity, numbers):
    def sizes(batches):
        yield pd.DataFrame({"rows": [sum(map(len, batches))]})

    parity.runs_locally(lambda: numbers().mapInPandas(sizes, "rows long").collect())
    parity.runs_locally(lambda: numbers().where("id > 7").mapInPandas(sizes, "rows long").collect())
    parity.runs_locally(
        lambda: numbers().mapInArrow(lambda each: each, "id long, k long").collect()
    )


def test_groups_in_pandas(parity, numbers):
    def ids(group):
        return pd.DataFrame({"ids": [str(sorted(group.id))]})

    def sizes(left, right):
        return pd.DataFrame({"l": [len(left)], "r": [len(right)]})

    def cogrouped():
        both = numbers().groupBy("k").cogroup(numbers().where("id > 6").groupBy("k"))
        return unordered(both.applyInPandas(sizes, "l long, r long"))

    runs_on_spark(
        parity, lambda: unordered(numbers().groupBy("k").applyInPandas(ids, "ids string"))
    )
    runs_on_spark(parity, cogrouped)


@pytest.mark.spark4("lateralJoin")
def test_table_function(spark, parity, numbers):
    @F.udtf(returnType="n long")
    class CountTo:
        def eval(self, last):
            yield from ((n,) for n in range(last or 0))

    parity.runs_locally(lambda: numbers().lateralJoin(CountTo(F.col("k").outer())).collect())


def test_narrow_rdd(spark, parity):
    rdd = spark.sparkContext.parallelize(range(5), 2).map(lambda n: (n, n * n))
    parity.runs_locally(lambda: rdd.toDF("n int, square int").collect())


def test_a_list_that_pyspark_has_parallelized_has_no_code_of_the_users(spark, parity):
    with parity.stock():
        listed = spark.createDataFrame([(n, n % 2) for n in range(6)], "n int, k int")
    parity.runs_locally(lambda: unordered(listed.groupBy("k").count()))
    mapped = spark.sparkContext.parallelize(range(6), 2).map(lambda n: (n % 2,)).toDF("k int")
    runs_on_spark(parity, lambda: unordered(mapped.join(listed, "k")))


def test_partition_ids_above_a_translated_udf(spark, parity):
    def ids():
        once = spark.range(0, 2, 1, 1).select(F.udf(lambda n: n + 1, "long")("id"))
        return [row[1] for row in once.union(once).select("*", F.spark_partition_id()).collect()]

    with parity.setting("spark.skiff.udf.enabled", True):
        assert ids() == [0, 0, 1, 1]


def test_accumulators_and_broadcasts(spark, parity, numbers):
    names = spark.sparkContext.broadcast({0: "zero", 1: "one"})

    def run():
        calls = spark.sparkContext.accumulator(0)

        @F.udf
        def name(key):
            calls.add(1)
            return names.value.get(key)

        return numbers().select(name("k")).collect(), calls.value

    assert parity.runs_locally(run)[1] == 9


def test_a_second_action_does_not_repeat_the_calls_below_an_aggregate(spark, parity, numbers):
    def run():
        calls = spark.sparkContext.accumulator(0)
        counts = numbers().groupBy(F.udf(lambda k: (calls.add(1), k)[1])("k")).count()
        return unordered(counts), unordered(counts), calls.value

    with parity.stock():
        expected = run()
    assert run() == expected
    assert expected[2] == 9


def test_no_budget_repeats_a_call(spark, parity, numbers):
    calls = spark.sparkContext.accumulator(0)

    @F.udf("long")
    def counted(value):
        calls.add(1)
        return value

    # The router cannot foresee how long these arrays are.
    frame = numbers().select(F.explode(F.sequence(counted("id"), F.lit(400_000))).alias("n"))
    with parity.setting("spark.skiff.local.maxBytes", "1m"):
        assert len(frame.where("n = 10").collect()) == 9
    assert parity.last_route() == "local"
    assert calls.value == 9


def test_task_context(spark, parity, numbers):
    @F.udf
    def where(_):
        task = TaskContext.get()
        return f"{task.partitionId()} {task.attemptNumber()} {task.getLocalProperty('team')}"

    spark.sparkContext.setLocalProperty("team", "blue")
    assert parity.runs_locally(lambda: numbers().select(where("id")).collect())[-1][0] == "1 0 blue"


def test_errors(parity, numbers):
    inverse = F.udf(lambda value: 1 / value)
    run = lambda: numbers().select(inverse("id")).collect()  # noqa: E731
    expected, actual = parity.fails(run, PythonException)
    assert parity.last_route() == "fallback"
    assert "ZeroDivisionError" in str(actual)
    assert str(actual) == str(expected)


def test_workers_are_reused_even_under_a_limit(spark):
    def numbers():
        return spark.range(0, 9, 1, 1)

    def pids(batches):
        return (pd.DataFrame({"pid": [os.getpid()] * 5}) for _ in batches)

    pid = F.udf(lambda _: os.getpid(), "long")
    for query in (
        lambda: numbers().select(pid("id")).collect(),
        lambda: numbers().select(pid("id")).take(2),
        lambda: numbers().mapInPandas(pids, "pid long").take(2),
    ):
        seen = [query()[0][0] for _ in range(10)]
        assert len(set(seen)) < len(seen)
        assert os.getpid() not in seen


def test_a_limit_ends_endless_output(spark, parity):
    def endless(_):
        while True:
            yield pd.DataFrame({"n": range(1000)})

    parity.runs_locally(lambda: spark.range(0, 9, 1, 1).mapInPandas(endless, "n long").take(2))


def test_a_limit_drops_accumulator_updates_as_spark_does(spark, parity):
    def run():
        calls = spark.sparkContext.accumulator(0)
        return spark.range(0, 9, 1, 1).select(F.udf(lambda _: calls.add(1))("id")).take(
            2
        ), calls.value

    parity.runs_locally(run)


def test_a_worker_sees_an_archive_that_is_added_later(spark, numbers, tmp_path):
    @F.udf("long")
    def answer(_):
        import shipped_later

        return shipped_later.ANSWER

    with zipfile.ZipFile(tmp_path / "later.zip", "w") as archive:
        archive.writestr("shipped_later.py", "ANSWER = 42")
    spark.sparkContext.addPyFile(str(tmp_path / "later.zip"))
    assert numbers().select(answer("id")).first()[0] == 42
