package dev.skiff.it.frame

import java.math.BigDecimal
import java.time.{Instant, LocalDate, LocalDateTime}

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.arrow.memory.RootAllocator
import org.apache.spark.metrics.source.CodegenMetrics
import org.apache.spark.sql.{DataFrame, Encoders, Row}
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.types._

import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.{LocalFrame, Skiff}
import dev.skiff.it.fixture.{Jobs, ParitySuite}

class LocalFrameSuite extends ParitySuite {
  private def framed[T](sql: String)(body: LocalFrame => T): T =
    Using.resource(Skiff.frame(skiff.sql(sql)))(body)

  private def throughFrame(df: DataFrame): DataFrame =
    Using.resource(Skiff.frame(df))(_.toDataFrame())

  /** Compares as text, which tells -0.0 from 0.0 and shows what is in a binary value. */
  private def assertSame(actual: DataFrame, expected: DataFrame) = {
    def text(df: DataFrame) = df
      .collect()
      .toSeq
      .map(_.toSeq.map {
        case bytes: Array[Byte] => bytes.toSeq.toString
        case value => String.valueOf(value)
      })
    assert(actual.schema == expected.schema)
    assert(text(actual) == text(expected))
  }

  private def refused(words: String*)(body: => Any) = {
    val message = intercept[IllegalArgumentException](body).getMessage
    words.foreach(word => assert(message.contains(word)))
  }

  private val ofSpark4 =
    if (isAtLeast(V4_0)) "'a' COLLATE UTF8_LCASE AS collated, array(parse_json('1')) AS documents,"
    else ""

  private val unusual = s"""
    SELECT NULL AS nothing, make_interval(1, 2, 3, 4, 9000000, 6, 7) AS long_span,
      named_struct('a', id, 'a', array(NULL)) AS twice, $ofSpark4
      CAST(id AS DECIMAL(38, 10)) AS wide, '' AS empty
    FROM range(3)"""

  private val everyType = Seq("SELECT * FROM edges", "SELECT * FROM nested", unusual)

  test("a running count is what a window gives") {
    val keys = "SELECT id, id div 7 AS key FROM range(10000)"
    val counted = framed(keys) { frame =>
      val key = frame.longColumn("key")
      val run = frame.addIntColumn("run")
      for (i <- 0 until frame.size)
        run(i) = if (i > 0 && key(i) == key(i - 1)) run(i - 1) + 1 else 1
      frame.toDataFrame()
    }
    val window =
      s"SELECT *, row_number() OVER (PARTITION BY key ORDER BY id) FROM ($keys) ORDER BY id"
    assert(counted.collect().toSeq == sessions.stock.sql(window).collect().toSeq)
  }

  test("every type comes back as it went in, from either engine") {
    for (sql <- everyType; spark <- Seq(skiff, sessions.stock)) {
      assertSame(throughFrame(spark.sql(sql)), sessions.stock.sql(sql))
    }
  }

  test("every value can be read and written through the generic handle") {
    for (sql <- everyType) framed(sql) { frame =>
      for (field <- frame.schema.fields) {
        val (from, to) = (frame.column(field.name), frame.addColumn("the copy", field.dataType))
        for (i <- 0 until frame.size) to(i) = from(i)
        frame.dropColumn(field.name)
        frame.renameColumn("the copy", field.name)
      }
      val expected = sessions.stock.sql(sql)
      val nullable = StructType(expected.schema.map(_.copy(nullable = true)))
      assertSame(frame.toDataFrame(), sessions.stock.createDataFrame(expected.rdd, nullable))
    }
  }

  test("typed handles write what Spark reads, and read it back") {
    val values = Seq[Any](
      true,
      Byte.MinValue,
      Short.MinValue,
      Int.MinValue,
      Long.MinValue,
      1.5f,
      -2.5,
      "né",
      new BigDecimal("1.24"),
      LocalDate.of(1500, 1, 2),
      Instant.ofEpochSecond(-1, 1000),
      LocalDateTime.of(2024, 3, 10, 2, 30)
    )
    val written = framed("SELECT 1 AS gone FROM range(2)") { frame =>
      frame.dropColumn("gone")
      frame.addBooleanColumn("a")(1) = true
      frame.addByteColumn("b")(1) = Byte.MinValue
      frame.addShortColumn("c")(1) = Short.MinValue
      frame.addIntColumn("d")(1) = Int.MinValue
      frame.addLongColumn("e")(1) = Long.MinValue
      frame.addFloatColumn("f")(1) = 1.5f
      frame.addDoubleColumn("g")(1) = -2.5
      frame.addStringColumn("h")(1) = "né"
      frame.addDecimalColumn("i", 5, 2)(1) = new BigDecimal("1.235")
      frame.addDateColumn("j")(1) = LocalDate.of(1500, 1, 2)
      frame.addTimestampColumn("k")(1) = Instant.ofEpochSecond(-1, 1999)
      frame.addTimestampNtzColumn("l")(1) = LocalDateTime.of(2024, 3, 10, 2, 30)
      frame.toDataFrame()
    }
    sessions.withSettings("spark.sql.datetime.java8API.enabled" -> "true") {
      assert(
        written.select("*").collect().toSeq == Seq(
          Row.fromSeq(values.map(_ => null)),
          Row.fromSeq(values)))
    }
    Using.resource(Skiff.frame(written)) { frame =>
      import frame._
      val read = Seq[Any](
        booleanColumn("a")(1),
        byteColumn("b")(1),
        shortColumn("c")(1),
        intColumn("d")(1),
        longColumn("e")(1),
        floatColumn("f")(1),
        doubleColumn("g")(1),
        stringColumn("h")(1),
        decimalColumn("i")(1),
        dateColumn("j")(1),
        timestampColumn("k")(1),
        timestampNtzColumn("l")(1)
      )
      assert(read == values)
      assert(schema.fieldNames.forall(column(_).isNull(0)))
    }
  }

  test("writing a null makes a column nullable") {
    framed("SELECT id, 'a' AS text FROM range(2)") { frame =>
      assert(!frame.schema.exists(_.nullable))
      frame.longColumn("id").setNull(0)
      frame.stringColumn("text")(1) = null
      assert(frame.toDataFrame().filter("id IS NULL OR text IS NULL").count() == 2)
    }
  }

  test("a small result starts no job, and other routes keep collect's order") {
    val sql = "SELECT * FROM orders"
    assert(Jobs.startedBy(skiff)(framed(sql)(_.size)) == (300, 0))
    val shapes =
      Seq("", "LIMIT 7", "OFFSET 290", "ORDER BY 1 DESC", "ORDER BY 1 DESC LIMIT 5", "WHERE false")
    sessions.withSettings("spark.skiff.local.maxBytes" -> "1") {
      assert(verdictsOf(framed(sql)(_.size)) == Seq("spark/too_large"))
      for (query <- shapes.map(shape => s"$sql $shape") :+ "SHOW TABLES" :+ "VALUES (1), (2)") {
        assertSame(throughFrame(skiff.sql(query)), sessions.stock.sql(query))
      }
    }
  }

  test("a query that falls back is framed, and one that fails gives Spark's error") {
    sessions.withSettings("spark.skiff.memory.maxBytes" -> "1m") {
      val verdicts = verdictsOf(framed("SELECT id FROM range(50000)") { frame =>
        assert((0 until frame.size).map(frame.longColumn("id").get) == (0L until 50000L))
      })
      assert(verdicts == Seq("fallback/over_budget"))
    }
    val error = taskError[ArithmeticException](framed("SELECT 1 div id FROM range(2)")(_.size))
    assert(error.getMessage.contains("DIVIDE_BY_ZERO"))
  }

  test("a typed Dataset, and one with no columns") {
    val words = skiff.createDataset(Seq("a", "b"))(Encoders.STRING)
    assert(Using.resource(Skiff.frame(words))(_.stringColumn("value")(1)) == "b")
    assert(throughFrame(skiff.range(3).select()).count() == 3)
  }

  test("writes reach neither the cache, another frame nor an earlier snapshot") {
    val sql = "SELECT * FROM customers"
    (1 to 3).foreach(_ => skiff.sql(sql).collect())
    framed(sql) { other =>
      val snapshot = framed(sql) { frame =>
        val before = frame.toDataFrame()
        for (name <- frame.schema.fieldNames; i <- 0 until frame.size) {
          frame.column(name)(i) = other.column(name)(1)
        }
        assert(frame.toDataFrame().distinct().count() == 1)
        before
      }
      Seq(snapshot, other.toDataFrame(), skiff.sql(sql))
        .foreach(assertSame(_, sessions.stock.sql(sql)))
    }
  }

  test("binary values are copied in and out") {
    framed("SELECT X'01' AS bytes") { frame =>
      val (column, value) = (frame.column("bytes"), Array[Byte](2))
      column(0) = value
      value(0) = 3
      column(0).asInstanceOf[Array[Byte]](0) = 4
      assert(column(0).asInstanceOf[Array[Byte]].toSeq == Seq[Byte](2))
    }
  }

  test("a snapshot travels to tasks without the frame") {
    val snapshot = throughFrame(sessions.stock.sql("SELECT id, string(id) AS text FROM range(100)"))
    assert(snapshot.queryExecution.analyzed.isInstanceOf[LocalRelation])
    assert(snapshot.repartition(3).selectExpr("sum(id + length(text))").head() == Row(5140L))
  }

  test("the cursor") {
    framed("SELECT id, string(id) AS text FROM range(3)") { frame =>
      val (row, id) = (frame.cursor(), frame.longColumn("id"))
      assertThrows[IllegalStateException](row.get("id"))
      val rows = Seq.newBuilder[Row]
      while (row.next()) {
        row.set("text", s"${row.get("text")}${id(row.index)}")
        rows += row.toRow
      }
      assert(rows.result().map(_.getAs[String]("text")) == Seq("00", "11", "22"))
      assert(!row.next())
      assertThrows[IllegalStateException](row.toRow)
    }
  }

  test("an Arrow export has the writes, and outlives the frame") {
    Using.resource(new RootAllocator) { allocator =>
      val exported = framed("SELECT id, string(id) AS text, array(id) AS list FROM range(2)") {
        frame =>
          frame.longColumn("id").setNull(0)
          frame.stringColumn("text")(0) = "longer"
          frame.toArrow(allocator)
      }
      Using.resource(exported) { root =>
        assert(root.contentToTSVString == "id\ttext\tlist\nnull\tlonger\t[0]\n1\t1\t[1]\n")
      }
      for (sql <- Seq(
          "SELECT * FROM edges",
          "SELECT * FROM nested",
          "SELECT * FROM nested LIMIT 0")) {
        Using.resource(framed(sql)(_.toArrow(allocator))) { root =>
          assert(root.getRowCount == skiff.sql(sql).count())
          assert(root.getSchema.getFields.asScala.map(_.getName) == skiff.sql(sql).columns.toSeq)
        }
      }
    }
  }

  test("names") {
    framed("SELECT 1 AS a, 2 AS A, 3 AS `b.c`, 4 AS d") { frame =>
      refused("'a'", "ambiguous")(frame.intColumn("a"))
      refused("no column 'x'", "b.c")(frame.column("x"))
      refused("already", "'D'")(frame.addIntColumn("D"))
      refused("already", "'d'")(frame.renameColumn("b.c", "d"))
      val handle = frame.intColumn("B.C")
      frame.renameColumn("b.c", "e")
      frame.renameColumn("d", "D")
      assert(handle(0) == 3 && frame.schema.fieldNames.toSeq == Seq("a", "A", "e", "D"))
    }
    sessions.withSettings("spark.sql.caseSensitive" -> "true") {
      assert(framed("SELECT 1 AS a, 2 AS A")(_.intColumn("A")(0)) == 2)
    }
  }

  test("a wrong type or value is refused, and changes nothing") {
    framed("SELECT 1 AS n, 1.5 AS d, array(1) AS list, named_struct('x', 1) AS point, NULL AS v") {
      frame =>
        val before = frame.toDataFrame()
        refused("'n' is int", "longColumn")(frame.longColumn("n"))
        refused("'n' is int", "dateColumn")(frame.dateColumn("n"))
        refused("char(2)")(frame.addColumn("c", DataType.fromDDL("char(2)")))
        val wrong = Seq[(String, AnyRef)](
          "n" -> Long.box(1),
          "n" -> "1",
          "d" -> new BigDecimal(10),
          "list" -> Seq("a"),
          "list" -> Seq(null),
          "point" -> Row(),
          "point" -> Row(1, 2),
          "point" -> Row(null),
          "v" -> "a")
        for ((name, value) <- wrong)
          refused(s"'$name'", "cannot hold")(frame.column(name)(0) = value)
        assertSame(frame.toDataFrame(), before)
    }
  }

  test("a bad index, a null read as a primitive, and use after a drop or close") {
    val frame = Skiff.frame(skiff.sql("SELECT id, string(id) AS text FROM range(2)"))
    val (id, text, added) =
      (frame.longColumn("id"), frame.stringColumn("text"), frame.addIntColumn("n"))
    val cursor = frame.cursor()
    val accesses = Seq[Int => Any](id(_), id(_) = 1, id.isNull, id.setNull, text(_), text(_) = "a")
    for (access <- accesses; row <- Seq(-1, 2, Int.MaxValue, Int.MinValue)) {
      assert(intercept[IndexOutOfBoundsException](access(row)).getMessage.contains(s"Row $row "))
    }
    assert(intercept[NullPointerException](added(1)).getMessage.contains("'n' is null in row 1"))
    frame.dropColumn("n")
    assert(intercept[IllegalStateException](added(0) = 1).getMessage.contains("dropped"))
    frame.close()
    frame.close()
    val uses = accesses ++ Seq[Int => Any](
      _ => frame.size,
      _ => frame.column("id"),
      _ => frame.addIntColumn("m"),
      _ => frame.toDataFrame(),
      _ => cursor.next())
    uses.foreach(use =>
      assert(intercept[IllegalStateException](use(0)).getMessage.contains("closed")))
  }

  test("new schemas and wide frames compile no classes") {
    def compiled = CodegenMetrics.METRIC_COMPILATION_TIME.getCount
    val sources = (1 to 30).flatMap { scale =>
      val dataType = DecimalType(38, scale)
      Seq(
        skiff.range(3).select(col("id").cast(dataType)),
        skiff.createDataFrame(
          Seq(Row(Seq(BigDecimal.ONE))).asJava,
          new StructType().add("a", ArrayType(dataType)))
      )
    } :+ skiff.range(3).select((1 to 2000).map(i => col("id").as(s"c$i")): _*)
    val before = compiled
    sources.foreach(source => assert(throughFrame(source).schema == source.schema))
    assert(compiled == before)
  }
}
