package dev.skiff.it.scan

import dev.skiff.it.fixture.{DataFiles, Jobs, ParitySuite, Sessions}

class FormatSuite extends ParitySuite {
  for (format <- Seq("parquet", "orc", "csv", "json")) {
    test(s"$format files") {
      val folder = DataFiles.written(sessions.stock, "TABLE orders")(_.format(format))
      val schema = sessions.stock.table("orders").schema
      sessions.foreach(_.read.format(format).schema(schema).load(folder).createTempView(format))
      query(s"SELECT * FROM $format").ordered.runsLocally()
      query(s"SELECT day, id FROM $format WHERE quantity > 5 AND status = 'new'").ordered
        .runsLocally()
      query(s"SELECT count(*) FROM $format").runsLocally()
    }

    test(s"$format files in partitioned folders") {
      val folder =
        DataFiles.written(sessions.stock, "SELECT id, status, id % 2 AS odd FROM orders")(
          _.format(format).partitionBy("status", "odd"))
      val view = s"${format}_parts"
      sessions.foreach(_.read.format(format).schema("id INT").load(folder).createTempView(view))
      query(s"SELECT * FROM $view WHERE odd = 1 OR status IS NULL").ordered.runsLocally()
      query(s"SELECT status, count(*) FROM $view GROUP BY status").onlyWithAnsi(true).runsLocally()
    }
  }

  test("text files, by line and whole") {
    val file = DataFiles.saved("lines.txt", "one\r\n\ntwo é\nlast").toString
    frame(_.read.text(file)).ordered.runsLocally()
    frame(_.read.option("wholetext", "true").text(file)).keepingCache.runsLocally()
    frame(_.read.option("lineSep", "o").text(file)).keepingCache.ordered.runsLocally()
  }

  test("every type in Parquet, with either of Spark's readers") {
    for (vectorized <- Seq("true", "false"); table <- Seq("edges", "nested")) {
      query(s"TABLE $table").ordered
        .setting("spark.sql.parquet.enableVectorizedReader", vectorized)
        .onlyWithAnsi(true)
        .runsLocally()
    }
  }

  test("many row groups, in several splits") {
    val folder = DataFiles.written(sessions.stock, "SELECT id, region, buyer FROM sales")(
      _.format("parquet").option("parquet.block.size", "65536"))
    frame(_.read.parquet(folder).where("id % 9 = 0 AND id BETWEEN 30000 AND 70000")).ordered
      .setting("spark.sql.files.maxPartitionBytes", "150k")
      .runsLocally()
  }

  test("a CSV file in several splits") {
    val lines = "id,text" +: (1 to 5000).map(id => s"$id,row $id")
    val file = DataFiles.saved("long.csv", lines.mkString("\n")).toString
    frame(_.read.option("header", "true").schema("id INT, text STRING").csv(file)).ordered
      .setting("spark.sql.files.maxPartitionBytes", "16k")
      .runsLocally()
  }

  test("files with different columns, merged") {
    val folders = Seq("id, status", "total, id").map { columns =>
      DataFiles.written(sessions.stock, s"SELECT $columns FROM orders")(_.format("parquet"))
    }
    frame(_.read.option("mergeSchema", "true").parquet(folders: _*)).runsLocally()
  }

  test("a partitioned catalog table, before and after an insert") {
    sessions.execute(
      "CREATE TABLE by_status USING parquet PARTITIONED BY (status) AS SELECT id, status FROM orders")
    query("SELECT * FROM by_status WHERE status > 'm'").runsLocally()
    sessions.execute("INSERT INTO by_status VALUES (1000, 'new'), (1001, 'void')")
    query("SELECT * FROM by_status WHERE status > 'm'").keepingCache.runsLocally()
  }

  test("a bucketed catalog table") {
    sessions.execute(
      "CREATE TABLE buckets USING orc CLUSTERED BY (id) INTO 3 BUCKETS AS TABLE orders")
    query("SELECT * FROM buckets WHERE id IN (5, 6)").runsLocally()
  }

  test("an empty folder") {
    val folder = Sessions.newFolder().toString
    frame(_.read.schema("id INT").parquet(folder).selectExpr("count(*)")).runsLocally()
  }

  sameOrder(
    "metadata columns",
    """SELECT id, _metadata.row_index, _metadata.file_path, _metadata.file_name, _metadata.file_size,
         _metadata.file_block_start, _metadata.file_modification_time, input_file_name()
       FROM sales WHERE item = 77"""
  )

  test("reading Parquet infers Spark's schema without a job") {
    val folder =
      DataFiles.written(sessions.stock, "SELECT *, id % 2 AS odd FROM nested")(_.partitionBy("odd"))
    val (schema, jobs) =
      Jobs.startedBy(skiff)(Sessions.activate(skiff)(_.read.parquet(folder).schema))
    assert(schema == sessions.stock.read.parquet(folder).schema)
    assert(jobs == 0)
  }
}
