package dev.skiff.it.scan

import java.nio.charset.StandardCharsets.UTF_8

import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.it.fixture.{DataFiles, Jobs, ParitySuite}
import org.apache.spark.sql.SparkSession
import org.scalactic.source.Position

/** CSV and JSON as people, Windows and spreadsheets save them, read with an inferred schema. */
class SavedFileSuite extends ParitySuite {
  private val Bom = 0xfeff.toChar.toString

  private def check(format: String, fileName: String, content: Array[Byte])(
      options: Seq[(String, String)])(implicit position: Position): Unit = {
    val file = DataFiles.saved(fileName, content).toString
    def read(spark: SparkSession) = spark.read.format(format).options(options.toMap).load(file)
    sessions.foreach { spark =>
      val (rows, jobs) = Jobs.startedBy(spark)(read(spark))
      if (format == "csv" && spark == skiff && isAtLeast(V4_0))
        assert(jobs == 0, "jobs started by inference")
      rows.createOrReplaceTempView("saved")
    }
    query("TABLE saved").ordered.onlyWithAnsi(true).runsLocally()
  }

  private def csvFile(name: String, fileName: String, content: Array[Byte])(
      options: (String, String)*)(implicit position: Position): Unit =
    test(s"CSV: $name") {
      check("csv", fileName, content)(Seq("header" -> "true", "inferSchema" -> "true") ++ options)
    }

  private def csv(name: String, text: String, options: (String, String)*)(implicit
      position: Position): Unit = csvFile(name, "data.csv", text.getBytes(UTF_8))(options: _*)

  private def json(name: String, text: String, options: (String, String)*)(implicit
      position: Position): Unit =
    test(s"JSON: $name")(check("json", "data.json", text.getBytes(UTF_8))(options))

  private val header = "id,name,price,day\n"
  private val body = "1,Zoë,1.5,2024-01-31\n2,\"Li, Wei\",,2024-02-29\n3,José,-20,\n"
  private val table = header + body

  csv("plain", table)
  csv("no header", body, "header" -> "false")
  csv("no inference", table, "inferSchema" -> "false")
  csv("a byte-order mark and CRLF", Bom + table.replace("\n", "\r\n"))
  csv("CR line ends and no final one", table.trim.replace("\n", "\r"))
  csv("blank lines and rows of separators", "\n" + header + "\n   \n,,,\n" + body + "\n\n")
  csv("semicolons", table.replace(",", ";"), "sep" -> ";")
  csv("semicolons read as commas", table.replace(",", ";"))
  csv("tabs", table.replace(",", "\t"), "sep" -> "\\t")
  csv("a sep= line", "sep=;\n" + table.replace(",", ";"), "sep" -> ";")
  csv("a title line", "Sales report\n\n" + table)
  csv("comment lines", "# exported today\n" + table + "# end\n", "comment" -> "#")
  csv("ragged rows", table + "4\n5,a,2,2024-03-01,extra\n")
  csv("ragged rows dropped", table + "4\n5,a,2,2024-03-01,extra\n", "mode" -> "DROPMALFORMED")
  csv("the header again among the rows", table + table)
  csv("only a header", header)
  csv("empty, repeated and odd column names", "id,,ID,a.b c,\n1,2,3,4,\n")
  csv("spaces after separators", table.replace(",", ", "), "ignoreLeadingWhiteSpace" -> "true")

  private val broken = table + "4,\"two\r\nlines, \"\"quoted\"\"\",3,2024-03-01\n"
  csv("quoted line breaks", broken, "multiLine" -> "true", "escape" -> "\"")
  csv("quoted line breaks without multiLine", broken)

  csv(
    "numbers spelled in other ways",
    "a,b,c,d,e,f\n1e3,NaN,NA,\"1,234\",99999999999,TRUE\n2.0,-Inf,7,#DIV/0!,123456789012345678901,false\n",
    "nullValue" -> "NA"
  )
  csv(
    "dates and times spelled in other ways",
    "a,b,c\n31/01/2024,2024-01-31 10:00:00,2024-01-31T10:00:00+05:30\n01/02/2024,2024-02-01,10:15\n",
    "dateFormat" -> "dd/MM/yyyy"
  )

  csvFile("Latin-1", "data.csv", table.getBytes("ISO-8859-1"))("encoding" -> "ISO-8859-1")
  csvFile("Windows-1252 read as UTF-8", "data.csv", table.getBytes("windows-1252"))()
  csvFile("UTF-16", "data.csv", table.getBytes("UTF-16"))(
    "encoding" -> "UTF-16",
    "multiLine" -> "true")
  csvFile("gzip", "data.csv.gz", DataFiles.gzip(table))()
  csvFile("an awkward path", "My files (copy 2)/100% #1 + it's.CSV", table.getBytes(UTF_8))()

  private val records = Seq(
    """{"id": 1, "name": "Zoë", "tags": ["a"], "at": {"x": 1.5}}""",
    """{"name": null, "id": 2, "tags": [], "extra": true}""",
    """{"id": 3.0, "name": 7, "at": {"y": "NaN"}}"""
  )

  json("lines", records.mkString("\n"))
  json("a byte-order mark, CRLF and blank lines", records.mkString(Bom, "\r\n\r\n", "\r\n"))
  json("an indented array", records.mkString("[\n  ", ",\n  ", "\n]"), "multiLine" -> "true")
  json("an array read as lines", records.mkString("[\n  ", ",\n  ", "\n]"))
  json("a cut-off record", records.mkString("", "\n", "\n{\"id\": 4, \"na"))
  json("a title line, dropped", records.mkString("Export\n", "\n", ""), "mode" -> "DROPMALFORMED")
  json("comments and single quotes", "{'id': 1 /* first */}\n", "allowComments" -> "true")

  test("JSON: gzip")(check("json", "data.json.gz", DataFiles.gzip(records.mkString("\n")))(Nil))

  test("JSON: UTF-16") {
    check("json", "data.json", records.mkString("\n").getBytes("UTF-16LE"))(
      Seq("encoding" -> "UTF-16LE", "lineSep" -> "\n"))
  }
}
