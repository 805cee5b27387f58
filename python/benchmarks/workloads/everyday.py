"""Work that runs as Spark's own jobs: streams, MLlib, observed metrics, JDBC and RDDs."""

from pathlib import Path

from pyspark.ml.classification import LogisticRegression
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as F

SCHEMA = "trip int, zone int, metres int, late double"


def trip_rows(lap: int, count: int) -> list[tuple[int, int, int, float]]:
    return [(n, n % 6, n * 37 % 900 + lap, float(n * 37 % 900 > n % 7 * 150)) for n in range(count)]


def trips(spark: SparkSession, lap: int, count: int = 500) -> DataFrame:
    return spark.createDataFrame(trip_rows(lap, count), SCHEMA)


def contents(frame: DataFrame) -> object:
    return sorted(map(tuple, frame.collect()))


def arrivals(spark: SparkSession, scratch: str, lap: int, files: int) -> DataFrame:
    folder = Path(scratch, "arrivals")
    folder.mkdir()
    for file in range(files):
        rows = trip_rows(lap, 60 * (file + 1))
        (folder / f"{file}.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return spark.readStream.option("maxFilesPerTrigger", 1).csv(str(folder), SCHEMA)


def stream_with_state(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    """One batch, with the state in Spark's 200 partitions."""
    writer = arrivals(spark, scratch, lap, 1).groupBy("zone").sum("metres").writeStream
    writer.option("checkpointLocation", f"{scratch}/checkpoint").trigger(availableNow=True)
    writer.start(format="memory", outputMode="complete", queryName=f"lap{lap}").awaitTermination()
    return contents(spark.table(f"lap{lap}"))


def stream_to_files(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    writer = arrivals(spark, scratch, lap, 5).where("late = 1").writeStream
    writer.option("checkpointLocation", f"{scratch}/checkpoint").trigger(availableNow=True)
    writer.start(f"{scratch}/late", partitionBy="zone").awaitTermination()
    return contents(spark.read.parquet(f"{scratch}/late"))


def cross_validation(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    assembler = VectorAssembler(inputCols=["zone", "metres"], outputCol="features")
    model = LogisticRegression(labelCol="late", maxIter=5)
    search = CrossValidator(
        estimator=model,
        estimatorParamMaps=ParamGridBuilder().addGrid(model.regParam, [0.0, 0.3]).build(),
        evaluator=BinaryClassificationEvaluator(labelCol="late"),
        seed=7,
    )
    return [
        round(area, 8) for area in search.fit(assembler.transform(trips(spark, lap))).avgMetrics
    ]


def observe(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    # Spark 4.1 cannot serialise a session that has observed, and MLlib's models hold theirs.
    own, found = spark.newSession(), []
    for zone in range(6):
        seen = Observation()
        longest = F.max(F.when(F.col("zone") == zone, F.col("metres"))).alias("longest")
        found.append((trips(own, lap, 50).observe(seen, longest).count(), seen.get["longest"]))
    return found


def jdbc(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    url = f"jdbc:derby:memory:lap{lap};create=true"
    trips(spark, lap).write.jdbc(url, "trips")
    table = spark.read.jdbc(url, "trips")
    return [contents(table.where(table.zone == n).groupBy("late").count()) for n in range(6)]


def rdds(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    metres = spark.sparkContext.parallelize(trip_rows(lap, 500)).map(lambda row: row[1:3])
    totals = metres.reduceByKey(lambda a, b: a + b)
    shares = metres.join(totals).mapValues(lambda pair: 1000 * pair[0] // pair[1])
    return shares.reduceByKey(max).sortByKey().collect()


# Derby would write its log into the current folder.
SETTINGS = {"spark.driver.extraJavaOptions": "-Dderby.stream.error.file=/dev/null"}
STEPS = {
    step.__name__: step
    for step in (stream_with_state, stream_to_files, cross_validation, observe, jdbc, rdds)
}
