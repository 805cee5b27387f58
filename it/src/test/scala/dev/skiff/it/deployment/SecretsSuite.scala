package dev.skiff.it.deployment

import java.io.StringWriter
import java.nio.file.Files

import java.security.PrivilegedAction
import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.bench.soak.WatchedFileSystem
import org.apache.hadoop.security.UserGroupInformation
import org.apache.logging.log4j.{Level, LogManager}
import org.apache.logging.log4j.core.LoggerContext
import org.apache.logging.log4j.core.appender.WriterAppender
import org.apache.logging.log4j.core.config.LoggerConfig
import org.apache.logging.log4j.core.layout.PatternLayout
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.ExtendedMode

import dev.skiff.it.fixture.{DataFiles, History, Sessions}
import dev.skiff.it.think.ThinkSuite
import scala.collection.mutable

/** What Skiff shows and logs gives away no secret, and nothing of another session's queries. */
class SecretsSuite extends ThinkSuite {
  private val Secret = "hunter2"
  private val Hidden = "*********(redacted)"

  private def recorded(sql: String): String =
    History.addedBy(skiff)(skiff.sql(sql).collect())._2.last.query

  private def table(name: String): String = skiff.sql(s"SELECT * FROM $name()").collect().mkString

  private def logOf(body: => Any): String = {
    val text = new StringWriter
    val appender = WriterAppender.createAppender(
      PatternLayout.createDefaultLayout(),
      null,
      text,
      "secrets",
      false,
      true)
    val context = LogManager.getContext(false).asInstanceOf[LoggerContext]
    val configuration = context.getConfiguration
    val usual = configuration.getLoggerConfig("dev.skiff")
    def use(logger: LoggerConfig) = {
      configuration.removeLogger("dev.skiff")
      configuration.addLogger("dev.skiff", logger)
      context.updateLoggers()
    }
    val logger = new LoggerConfig("dev.skiff", Level.DEBUG, false)
    appender.start()
    logger.addAppender(appender, null, null)
    use(logger)
    try body
    finally use(usual)
    text.toString
  }

  since(V4_0)("the history outlines a statement with options, however they are written") {
    for (options <- Seq(
        s"WITH (password = '$Secret')",
        s"with('fs.s3a.secret.key' '$Secret')",
        s"WITH /* it's ) */ (`my.token` = '$Secret')",
        s"WITH -- a note\n (url = 'postgres $Secret')"
      )) {
      assert(recorded(s"SELECT max(id) FROM orders $options").startsWith("Aggregate("))
    }
    val write = s"INSERT OVERWRITE DIRECTORY '${Sessions.newFolder()}' USING csv " +
      s"OPTIONS (accessKey '$Secret') SELECT id FROM orders"
    assert(recorded(write).startsWith("InsertInto") && !table("skiff_history").contains(Secret))
  }

  test("the history hides the secrets in URLs, and nothing else") {
    for (url <- Seq(
        s"mock://key:$Secret@127.0.0.1/a",
        s"https://127.0.0.1/a?v=1&sig=$Secret&w=2",
        s"jdbc:derby:db;user=me;password=$Secret")) {
      val sql = s"SELECT '$url' FROM orders"
      assert(recorded(sql) == sql.replace(Secret, Hidden))
    }
    val plain =
      "WITH t (token, url) AS (SELECT id, 'mock://c@127.0.0.1:80/$1?a=b' FROM orders) TABLE t"
    assert(recorded(plain) == plain)
  }

  thinking("a path is redacted whole, in the history, explain, the cache and the statistics") {
    val folder = Files.createDirectory(Sessions.newFolder().resolve("keys"))
    val file = Files.writeString(folder.resolve(s"$Secret.csv"), "1\n2\n")
    DataFiles.settle()
    sessions.withSettings("spark.sql.redaction.string.regex" -> "keys/\\w+") {
      val items = skiff.read.schema("id INT").csv(file.toString)
      val queued = table("skiff_cache")
      pause()
      assert(verdictsOf(items.collect()) == Seq("local"))
      val explained = items.filter(s"string(id) RLIKE 'keys/$Secret'").queryExecution
      val shown = Seq("skiff_history", "skiff_cache", "skiff_statistics").map(table) ++
        Seq(queued, explained.explainString(ExtendedMode))
      for (text <- shown) assert(text.contains(Hidden) && !text.contains(Secret), text)
    }
  }

  thinking("a session is shown only the columns that it has read") {
    val file = DataFiles.saved("salaries.csv", "1,10\n2,20\n").toString
    val other = skiff.newSession()
    def open(spark: SparkSession) = spark.read.schema("id INT, salary INT").csv(file)
    def listed(spark: SparkSession) =
      spark.sql("SELECT column FROM skiff_cache()").collect().map(_.getString(0)).toSet
    open(skiff)
    assert(listed(other).isEmpty)
    pause()
    assert(listed(other).isEmpty && listed(skiff)("salary"))
    assert(verdictsOf(open(skiff).collect()) == Seq("local"))
    assert(listed(other).isEmpty && other.sql("SELECT * FROM skiff_statistics()").isEmpty)
    open(other).select("id").collect()
    assert(listed(other) == Set("id"))
  }

  test("a cached table's columns are shown only to a session that has read them") {
    val cached = skiff.range(5).selectExpr("id * 7 AS salary").cache()
    try {
      for (_ <- 1 to 3) cached.collect()
      assert(table("skiff_cache").contains("salary"))
      assert(skiff.newSession().sql("SELECT * FROM skiff_cache()").isEmpty)
    } finally cached.unpersist()
  }

  thinking("a remote store is studied for one session, as its Hadoop user") {
    val path = s"mock:${DataFiles.saved("remote.csv", "1\n2\n")}"
    def open(spark: SparkSession) =
      spark.read.options(WatchedFileSystem.OPTIONS).schema("id INT").csv(path)
    val readers = mutable.Set[String]()
    sessions.withSettings("spark.skiff.think.remote" -> "true") {
      val opening: PrivilegedAction[Any] = () => open(skiff)
      UserGroupInformation.createRemoteUser("ada").doAs(opening)
      WatchedFileSystem.watching(
        (_, _) => readers += UserGroupInformation.getCurrentUser.getUserName,
        () => pause())
    }
    assert(readers == Set("ada") && statistics.keySet == Set("id"))
    val other = skiff.newSession()
    other.conf.set("spark.skiff.think.enabled", true)
    other.conf.set("spark.skiff.think.remote", true)
    open(other)
    assert(other.sql("SELECT * FROM skiff_statistics()").isEmpty)
  }

  test("the log names a failure, but neither the path nor the value") {
    val broken = DataFiles.saved(s"$Secret.parquet", "not Parquet at all")
    val log = logOf {
      intercept[Exception](skiff.read.parquet(broken.toString))
      intercept[Exception](skiff.read.schema("id INT").parquet(broken.toString).collect())
      intercept[Exception](skiff.sql(s"SELECT date(id || '$Secret') FROM orders").collect())
    }
    assert(log.contains("Leaving schema inference") || !isAtLeast(V4_0))
    assert(log.contains("A local run gave up"))
    assert(!log.contains(Secret) && !table("skiff_history").contains(s"$Secret is"))
  }

  thinking("a session sees neither the history nor the statistics of another") {
    val file = DataFiles.saved("private.csv", "1\n2\n")
    skiff.read.schema("id INT").csv(file.toString).collect()
    pause()
    assert(History.of(skiff).nonEmpty && statistics.keySet == Set("id"))
    val other = skiff.newSession()
    assert(History.of(other).isEmpty)
    assert(other.sql("SELECT * FROM skiff_statistics()").isEmpty)
    // The session that runs the query counts, and not the thread's active one.
    SparkSession.setActiveSession(skiff)
    try assert(History.of(other).isEmpty)
    finally SparkSession.clearActiveSession()
  }
}
