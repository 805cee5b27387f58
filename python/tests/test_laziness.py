"""When a source is read, and when and how often the user's code runs."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.sql import Observation
from pyspark.sql import functions as F

MISSING_FILE = "FILE_NOT_EXIST|FileNotFoundException"


class Log:
    """A UDF that notes its arguments in a file, which no failure or retry takes back."""

    def __init__(self, folder):
        path = self.path = folder / "calls"
        path.touch()

        def note(n):
            with path.open("a") as file:
                file.write(f"{n}\n")
            return n

        self.udf = F.udf(note, "long")

    def calls(self):
        return sorted(map(int, self.path.read_text().split()))


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


@pytest.mark.routes("local")
def test_an_overwrite_of_its_own_source_fails(forty_rows, tmp_path):
    with pytest.raises(Exception, match=MISSING_FILE):
        forty_rows.write.mode("overwrite").parquet(str(tmp_path / "forty"))


@pytest.mark.routes("local")
def test_an_overwrite_keeps_what_its_udf_puts_in_the_folder(spark, tmp_path):
    attachments = tmp_path / "out" / "_attachments"

    def attach(n):
        attachments.mkdir(parents=True, exist_ok=True)
        (attachments / str(n)).touch()
        return str(n)

    rows = spark.range(0, 4, 1, 2).withColumn("attachment", F.udf(attach)("id"))
    rows.write.mode("overwrite").parquet(str(tmp_path / "out"))
    assert len(list(attachments.iterdir())) == 4


@pytest.mark.routes("rdd_requested")
def test_an_rdd_reads_its_file_when_it_is_used(spark, tmp_path):
    path = tmp_path / "state.csv"
    path.write_text("old\n")
    rdd = spark.read.csv(str(path)).rdd
    path.write_text("new\n")
    assert rdd.collect() == [("new",)]


@pytest.mark.routes("user_code")
def test_making_an_rdd_calls_no_udf_of_its_last_stage(spark, log):
    assert spark.range(3).repartition(2).select(log.udf("id")).rdd.getNumPartitions() == 2
    assert log.calls() == []


@pytest.mark.routes("rdd_requested")
def test_an_iterator_computes_one_partition_at_a_time(spark, log):
    rows = spark.range(0, 8, 1, 8).select(log.udf("id")).toLocalIterator()
    assert next(rows) == (0,)
    assert log.calls() == [0]
    assert len(list(rows)) == 7
    assert log.calls() == list(range(8))


@pytest.mark.routes("local", "sources_changed")
def test_a_second_collection_of_arrow_batches_calls_no_udf_below_a_shuffle(spark, log):
    total = spark.range(0, 4, 1, 2).select(log.udf("id").alias("n")).agg(F.sum("n"))
    with_the_jar_alone = total._collect_as_arrow.__wrapped__
    for _ in range(2):
        assert with_the_jar_alone(total)[0].column(0).to_pylist() == [6]
    assert log.calls() == list(range(4))


@pytest.mark.routes("user_code")
def test_a_udf_is_called_once_in_a_query_that_outgrows_the_engine(spark, log):
    seeds = spark.range(0, 100, 1, 2).select(log.udf.asNondeterministic()("id").alias("n"))
    grown = seeds.selectExpr("n", "explode(sequence(1, n * 0 + 300000)) m")
    assert grown.selectExpr("count(n + m)").first() == (30_000_000,)
    assert log.calls() == list(range(100))


@pytest.mark.spark4("second attempt at an adaptive cache")
@pytest.mark.routes("disabled", "local", "rdd_requested")
def test_a_cache_is_built_again_after_a_passing_failure(parity, forty_rows, tmp_path):
    counts = forty_rows.groupBy("k").count().cache()

    def sizes():
        with parity.on_spark():
            return counts.groupBy("count").count().collect()

    away = (tmp_path / "forty").rename(tmp_path / "away")
    with pytest.raises(Exception, match=MISSING_FILE):
        sizes()
    away.rename(tmp_path / "forty")
    assert sizes() == [(10, 4)]
    counts.unpersist()


@pytest.mark.routes("disabled", "local", "rdd_requested")
def test_a_checkpoint_sorted_by_a_subquery_outlives_its_source(spark, parity, forty_rows, tmp_path):
    query = "SELECT id, k FROM {t} ORDER BY abs(id - (SELECT avg(id) FROM {t})), id"
    kept = spark.sql(query, t=forty_rows).localCheckpoint()
    shutil.rmtree(tmp_path / "forty")
    assert kept.count() == len(kept.collect()) == 40
    with parity.on_spark():
        assert len(kept.groupBy("id").count().collect()) == 40


@pytest.mark.routes("local")
def test_a_write_reports_a_metric_that_collects_values(forty_rows, tmp_path):
    observation = Observation()
    keys = F.concat_ws(",", F.sort_array(F.collect_set("k")).cast("array<string>")).alias("keys")
    counts = forty_rows.groupBy("k").count().observe(observation, keys)
    counts.write.parquet(str(tmp_path / "out"))
    assert observation.get["keys"] == "0,1,2,3"


@pytest.mark.routes("local")
def test_appends_from_several_threads_lose_nothing(spark, tmp_path):
    """Stock Spark's appends share one temporary folder, and lose rows now and then."""
    folder = str(tmp_path / "out")

    def append(batch):
        spark.range(batch * 100, batch * 100 + 100, 1, 2).write.mode("append").parquet(folder)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(append, range(32)))
    assert Counter(row.id for row in spark.read.parquet(folder).collect()) == Counter(range(3200))


def test_open_iterators_leave_the_heap_to_a_sort(python):
    """Each iterator has 84 MB in 100 partitions, and may hold only one of them."""
    program = """
import skiff
from pyspark.sql import SparkSession

builder = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.memory", "1g")
    .config("spark.driver.extraJavaOptions", "-XX:+ExitOnOutOfMemoryError")
)
spark = skiff.configure(builder).getOrCreate()

def padded(ids, times):
    return ids.selectExpr("id", f"repeat(string(id + 1000000), {times}) pad")

iterators = [padded(spark.range(n, n + 12_000, 1, 100), 1000).toLocalIterator() for n in range(8)]
firsts = [next(rows).id for rows in iterators]
large = padded(spark.range(0, 800_000, 1, 2), 140).selectExpr("xxhash64(id) key", "pad")
large.sortWithinPartitions("key").write.format("noop").mode("overwrite").save()
print(firsts)
"""
    assert (
        python("-c", program, SPARK_SUBMIT_OPTS="-Dspark.ui.enabled=false") == f"{list(range(8))}\n"
    )
