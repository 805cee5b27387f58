from pyspark.sql import functions as F


def test_rows_and_a_udf_go_through_the_engine_to_pandas(spark, parity):
    def totals():
        rows = spark.createDataFrame([("a", 1), ("b", 2), ("a", 4)], "name string, n int")
        doubled = rows.select("name", F.udf(lambda n: 2 * n, "long")("n").alias("n"))
        return doubled.groupBy("name").sum("n").orderBy("name").toPandas().values.tolist()

    assert parity.runs_locally(totals) == [["a", 10], ["b", 4]]
    assert parity.last_route() == "local"
