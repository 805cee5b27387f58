"""Creates a Delta table, merges into it and reads it. `bin/deployments` fetches Delta Lake."""

import sys
from pathlib import Path

from pyspark.sql import SparkSession

JARS = [*map(str, Path(__file__).resolve().parents[3].glob("target/deployments/jars/delta-*.jar"))]
SETTINGS = {
    "spark.jars": ",".join(JARS),
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
sys.path += JARS


def create_merge_read(spark: SparkSession, data: str, scratch: str, lap: int) -> object:
    from delta.tables import DeltaTable

    spark.range(1000).selectExpr("id", f"id + {lap} AS n").write.format("delta").save(scratch)
    changes = spark.range(950, 1050).selectExpr("id", f"{-lap}L AS n")
    merge = DeltaTable.forPath(spark, scratch).alias("t").merge(changes.alias("s"), "t.id = s.id")
    merge.whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()
    return sorted(map(tuple, spark.read.format("delta").load(scratch).collect()))


STEPS = {"create, merge and read": create_merge_read}
