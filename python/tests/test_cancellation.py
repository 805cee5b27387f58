import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from py4j.protocol import Py4JJavaError
from pyspark.sql import functions as F

import skiff


@pytest.fixture
def waiting_query(spark, tmp_path):
    """Gives the future of a query whose UDF has started, and a function that lets the UDF end."""
    started, go_on = tmp_path / "started", tmp_path / "go on"

    @F.udf("long")
    def wait(value):
        started.touch()
        while not go_on.exists():
            time.sleep(0.01)
        return value

    def query():
        spark.sparkContext.setJobGroup("mine", "")
        spark.sparkContext.addJobTag("slow")
        return spark.range(0, 1, 1, 1).select(wait("id")).first()[0]

    with ThreadPoolExecutor() as threads:
        future = threads.submit(query)
        while not (started.exists() or future.done()):
            time.sleep(0.01)
        yield future, go_on.touch
        go_on.touch()


def assert_cancelled(spark, future):
    with pytest.raises(Py4JJavaError, match="SPARK_JOB_CANCELLED"):
        future.result(timeout=60)
    assert skiff.history(spark).collect()[-1].route == "local"


def test_cancelling_everything_stops_a_udf_that_never_ends(spark, waiting_query):
    spark.sparkContext.cancelAllJobs()
    assert_cancelled(spark, waiting_query[0])


@pytest.mark.parametrize(
    ("method", "name"), [("cancelJobGroup", "mine"), ("cancelJobsWithTag", "slow")]
)
def test_cancelling_by_name(spark, waiting_query, method, name):
    future, go_on = waiting_query
    getattr(spark.sparkContext, method)(name)
    go_on()
    assert_cancelled(spark, future)


def test_other_names_leave_the_query_alone(spark, waiting_query):
    future, go_on = waiting_query
    spark.sparkContext.cancelJobGroup("theirs")
    spark.sparkContext.cancelJobsWithTag("slo")
    go_on()
    assert future.result(timeout=60) == 0
