"""Hive, JDBC, Structured Streaming, checkpoints and MLlib, under a local master."""

import json

import pytest
from harness import agrees, cases, history, session, stock, verdict
from pyspark.ml import Pipeline
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.ml.feature import (
    Imputer,
    OneHotEncoder,
    StandardScaler,
    StringIndexer,
    VectorAssembler,
)
from pyspark.sql import functions as F

LABEL = cases(10, "WHEN id % 10 = # THEN 'v#'")
DERBY = "jdbc:derby:memory:skiff;create=true"


@pytest.fixture(scope="module")
def spark(folder, user_jar):
    settings = {
        "spark.jars": str(user_jar),
        "spark.sql.catalogImplementation": "hive",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:hive;create=true",
        "spark.hadoop.hive.exec.scratchdir": str(folder / "hive"),
        "spark.sql.catalog.derby": (
            "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog"
        ),
        "spark.sql.catalog.derby.url": DERBY,
    }
    with session("local[2]", settings) as spark:
        spark.sql("""
            SELECT id, element_at(array('a', 'a ', 'b', 'c'), int(id % 4) + 1) name,
              if(id % 11 = 0, NULL, sin(id)) x, int(id % 3) part
            FROM range(0, 200, 1, 2)""").write.parquet(str(folder / "items"))
        spark.read.parquet(str(folder / "items")).createTempView("items")
        spark.udf.registerJavaFunction("is_a", "IsA", "boolean")
        yield spark


@pytest.mark.parametrize("storage", ["TEXTFILE", "PARQUET", "ORC"])
def test_hive_tables(spark, storage):
    table = f"hive_{storage}"
    spark.conf.set("hive.exec.dynamic.partition.mode", "nonstrict")
    spark.sql(f"CREATE TABLE {table} STORED AS {storage} PARTITIONED BY (part) AS TABLE items")
    query = f"SELECT {LABEL} label, count(x) FROM {table} WHERE part > 0 AND part > -1 GROUP BY 1"
    assert "ReplaceCaseWithLookup" in agrees(spark, query, "local").rewrites
    spark.sql(f"INSERT OVERWRITE {table} PARTITION (part = 1) VALUES (7, 'z', 1)")
    spark.sql(f"ALTER TABLE {table} DROP PARTITION (part = 2)")
    agrees(spark, query, "local")


def test_hive_functions(spark):
    package = "org.apache.hadoop.hive.ql.udf.generic"
    for name, kind in ("up", "UDFUpper"), ("most", "UDAFMax"), ("each", "UDTFExplode"):
        spark.sql(f"CREATE TEMPORARY FUNCTION hive_{name} AS '{package}.Generic{kind}'")
    agrees(spark, "SELECT hive_up(name), hive_most(id) FROM items GROUP BY 1", "spark/user_code")
    agrees(spark, "SELECT hive_each(array(id, part)) FROM items", "local")


def test_a_database_is_given_the_filters_that_stock_spark_gives_it(spark):
    """Derby ignores trailing blanks when it compares, and neither Spark nor Java does."""
    rows = spark.table("items").select(F.col("id").alias("ID"), F.col("name").alias("NAME"))
    writer = rows.write.option("createTableColumnTypes", "NAME VARCHAR(9)")
    writer.jdbc(DERBY, "ITEMS")
    spark.read.jdbc(DERBY, "ITEMS").createTempView("remote")
    for table, route in ("remote", "local"), ("derby.APP.ITEMS", "spark/unsupported"):
        for condition in "is_a(name)", "name RLIKE '^a$'", "name = 'a' AND id > 5 AND id > 9":
            query = f"SELECT {LABEL}, name FROM {table} WHERE {condition}"
            assert "ReplaceCaseWithLookup" in agrees(spark, query, route).rewrites


def test_foreach_batch_with_state_metrics_and_a_restart(spark, folder):
    def stream(name):
        source = folder / name
        source.mkdir()
        seen = []

        def each_batch(batch, number):
            batch.persist()
            seen.append((number, batch.count(), sorted(batch.selectExpr(LABEL, "count").collect())))
            batch.unpersist()
            small = batch.sparkSession.sql("SELECT max(id) FROM items").collect()
            seen.append(small)
            routes.extend(verdict(entry) for entry in history(batch.sparkSession))

        for start in 0, 5:
            lines = [json.dumps({"id": n % 7}) for n in range(start, start + 9)]
            (source / f"{start}.json").write_text("\n".join(lines))
            rows = spark.readStream.schema("id LONG").json(str(source))
            query = (
                rows.observe("input", F.sum("id"))
                .groupBy("id")
                .count()
                .writeStream.outputMode("update")
                .option("checkpointLocation", str(folder / f"{name}.checkpoint"))
                .foreachBatch(each_batch)
                .trigger(availableNow=True)
                .start()
            )
            query.awaitTermination()
            seen.append(
                [(each.numInputRows, each.observedMetrics) for each in query.recentProgress]
            )
        return seen

    routes = []
    with stock(spark):
        expected = stream("stock")
    assert len(expected) == 6
    assert stream("skiff") == expected
    assert {"spark/streaming", "local"} <= set(routes)


def test_a_reliable_checkpoint(spark, folder):
    spark.sparkContext.setCheckpointDir(str(folder / "checkpoints"))

    def saved(eager):
        frame = spark.table("items").selectExpr("id", "rand(1)", LABEL).checkpoint(eager)
        return frame.collect(), frame.rdd.getNumPartitions(), frame.count()

    agrees(spark, lambda: (saved(True), saved(False)), "local")


def test_an_mllib_pipeline(spark):
    def fit_and_predict():
        rows = spark.table("items").withColumn("label", (F.col("id") % 4 > 1).cast("double"))
        train, test = rows.randomSplit([0.7, 0.3], seed=1)
        stages = [
            Imputer(inputCol="x", outputCol="filled"),
            StringIndexer(inputCol="name", outputCol="index"),
            OneHotEncoder(inputCol="index", outputCol="flags"),
            VectorAssembler(inputCols=["filled", "flags"], outputCol="raw"),
            StandardScaler(inputCol="raw", outputCol="features"),
            LogisticRegression(maxIter=3, regParam=0.1),
        ]
        predicted = Pipeline(stages=stages).fit(train).transform(test)
        score = MulticlassClassificationEvaluator().evaluate(predicted)
        rows = predicted.select("id", "flags", "prediction", "probability").collect()
        # Spark adds up its tasks' gradients in the order in which they end.
        return round(score, 9), [(*row[:3], round(row.probability[0], 9)) for row in rows]

    agrees(spark, fit_and_predict, "local")
