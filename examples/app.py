"""A plain PySpark application, which knows nothing of Skiff until it asks where its query ran."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.range(1000).selectExpr("id % 3 AS key").groupBy("key").count().orderBy("key").show()
spark.sql("SELECT query, route, reason, millis FROM skiff_history()").show()
