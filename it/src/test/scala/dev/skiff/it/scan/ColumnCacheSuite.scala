package dev.skiff.it.scan

import java.nio.file.{Files, Path, StandardCopyOption}

import dev.skiff.Skiff
import dev.skiff.it.fixture.{DataFiles, ParitySuite}
import org.apache.spark.sql.{DataFrame, SparkSession}

/** The cache must never give what a fresh read would not. */
class ColumnCacheSuite extends ParitySuite {
  private def saved(text: String) = DataFiles.saved("data.csv", text)

  private def csv(file: Path, schema: String, options: (String, String)*)(spark: SparkSession) =
    spark.read.schema(schema).options(options.toMap).csv(file.toString)

  private def cachedRows: Map[String, Long] = skiff
    .sql("SELECT * FROM skiff_cache()")
    .collect()
    .groupBy(_.getAs[String]("column"))
    .map { case (column, rows) => column -> rows.map(_.getAs[Long]("rows")).sum }

  /** A view, so that Spark keeps its listing of the file, with its column in the cache. */
  private def cachedView(file: Path) = {
    sessions.foreach(csv(file, "n INT")(_).createOrReplaceTempView("numbers"))
    val numbers = query("SELECT n FROM numbers").ordered.onlyWithAnsi(true)
    numbers.runsLocally()
    assert(cachedRows == Map("n" -> 2))
    numbers.keepingCache
  }

  test("skiff_cache() lists the columns that were read, until clearCache") {
    query("SELECT sum(total) FROM orders WHERE quantity > 7").onlyWithAnsi(true).runsLocally()
    val listing = skiff.sql("SELECT * FROM skiff_cache()")
    assert(listing.columns.toSeq == Seq("source", "column", "rows", "bytes", "state"))
    assert(cachedRows == Map("total" -> 300, "quantity" -> 300))
    for (row <- listing.collect()) {
      assert(row.getAs[String]("source").contains("orders"))
      assert(row.getAs[Long]("bytes") >= 300)
    }
    Skiff.clearCache(skiff)
    assert(cachedRows.isEmpty)
  }

  test("a first read under a LIMIT does not decode the whole source") {
    Skiff.clearCache(skiff)
    assert(verdictsOf(skiff.sql("SELECT buyer FROM sales LIMIT 3").collect()) == Seq("local"))
    assert(cachedRows.isEmpty)
    query("SELECT count(buyer) FROM sales").keepingCache.runsLocally()
  }

  test("a filtered first read is not taken for the whole source") {
    Skiff.clearCache(skiff)
    assert(skiff.sql("SELECT id FROM sales WHERE id = 5").collect().length == 1)
    query("SELECT count(id), max(id) FROM sales").keepingCache.runsLocally()
  }

  test("a first read under a LIMIT does not reach a malformed row") {
    val file = saved((1 to 20000).mkString("", "\n", "\nbad\n"))
    frame(csv(file, "n INT", "mode" -> "FAILFAST")(_).limit(2)).ordered.runsLocally()
  }

  test("a file rewritten in place with the same size and modification time") {
    val file = saved("11\n22\n")
    val numbers = cachedView(file)
    val modified = Files.getLastModifiedTime(file)
    for (text <- Seq("33\n44\n", "55\n66\n")) {
      Files.setLastModifiedTime(Files.writeString(file, text), modified)
      numbers.runsLocally()
    }
    assert(skiff.table("numbers").collect().map(_.getInt(0)).toSeq == Seq(55, 66))
  }

  test("a file replaced by another with the same size and modification time") {
    val (file, other) = (saved("11\n22\n"), saved("33\n44\n"))
    val numbers = cachedView(file)
    Files.setLastModifiedTime(other, Files.getLastModifiedTime(file))
    Files.move(other, file, StandardCopyOption.REPLACE_EXISTING)
    numbers.runsLocally()
  }

  test("a file that grew after Spark listed it") {
    val file = saved("11\n22\n")
    val numbers = cachedView(file)
    Files.writeString(file, "11\n22\n33\n44\n")
    DataFiles.settle()
    numbers.runsLocally()
    frame(csv(file, "n INT")).keepingCache.ordered.runsLocally()
  }

  test("a deleted file") {
    val file = saved("11\n22\n")
    val numbers = cachedView(file)
    Files.delete(file)
    numbers.fails("FAILED_READ_FILE.FILE_NOT_EXIST")
  }

  test("missing and corrupt files that Spark is told to ignore") {
    val file = saved("11\n22\n")
    sessions.foreach(csv(file, "n INT", "ignoreMissingFiles" -> "true")(_).createTempView("gone"))
    query("TABLE gone").runsLocally()
    Files.delete(file)
    query("TABLE gone").keepingCache.runsLocally()

    val broken = DataFiles.saved("broken.parquet", "not Parquet at all").toString
    val read = frame(_.read.schema("n INT").parquet(broken))
    read.setting("spark.sql.files.ignoreCorruptFiles", "true").runsLocally()
    read.keepingCache.fails("FAILED_READ_FILE")
  }

  test("one file under other options and schemas") {
    val file = saved("1;2,3\n4;5,NA\n")
    for (read <- Seq[SparkSession => DataFrame](
        csv(file, "a STRING, b STRING"),
        csv(file, "a STRING, b STRING", "sep" -> ";"),
        csv(file, "a STRING, b STRING", "nullValue" -> "NA"),
        csv(file, "a STRING, b STRING", "header" -> "true"),
        csv(file, "b STRING, a STRING"),
        csv(file, "a STRING, b INT")
      )) {
      frame(read).keepingCache.ordered.onlyWithAnsi(true).runsLocally()
    }
  }

  test("one file under other time zones") {
    val file = saved("2022-06-01 12:00:00\n")
    for (zone <- Seq("UTC", "Asia/Kathmandu", "America/Lima")) {
      frame(csv(file, "at TIMESTAMP")(_).selectExpr("unix_seconds(at)")).keepingCache
        .setting("spark.sql.session.timeZone", zone)
        .runsLocally()
    }
  }

  test("which rows are malformed depends on the columns read") {
    val file = saved("1,10,a\n2,ten,b\nx,30\n4,40,d,extra\n")
    for (mode <- Seq("DROPMALFORMED", "PERMISSIVE"); columns <- Seq("id", "n", "id,n", "*", "id")) {
      frame(
        csv(file, "id INT, n INT, s STRING", "mode" -> mode)(_).selectExpr(
          columns.split(",").toSeq: _*)).keepingCache.ordered.onlyWithAnsi(true).runsLocally()
    }
  }
}
