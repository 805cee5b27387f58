package dev.skiff.it.runtime

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.Using

import dev.skiff.it.fixture.Sessions
import dev.skiff.{SkiffExtensions, SkiffPlugin}
import jdk.jfr.Recording
import jdk.jfr.consumer.RecordingFile
import org.apache.spark.sql.SparkSession

/** Starts a context for each piece of work, with the runtime or as stock Spark. */
object Contexts {
  def run[T](runtime: Boolean, settings: Seq[(String, String)] = Nil)(
      work: SparkSession => T): T = {
    val builder = SparkSession
      .builder()
      .master("local[2]")
      .config("spark.ui.enabled", "false")
      .config("spark.log.level", "OFF")
      .config("spark.sql.warehouse.dir", Sessions.newFolder().toString)
    if (runtime) {
      builder
        .withExtensions(new SkiffExtensions)
        .config("spark.plugins", classOf[SkiffPlugin].getName)
        .config("spark.skiff.strict", "true")
        .config("spark.skiff.think.enabled", "false")
        .config("spark.skiff.local.enabled", "false")
        .config("spark.skiff.rules.enabled", "false")
    }
    for ((key, value) <- settings) builder.config(key, value)
    val spark = builder.getOrCreate()
    try work(spark)
    finally spark.stop()
  }

  /** The commands that the JVM starts meanwhile. */
  def processesOf(work: => Any): Seq[String] = Using.resource(new Recording) { recording =>
    recording.enable("jdk.ProcessStart")
    recording.start()
    work
    val file = Sessions.newFolder().resolve("processes.jfr")
    recording.dump(file)
    RecordingFile.readAllEvents(file).asScala.map(_.getString("command")).toSeq
  }

  def filesUnder(folder: Path): Seq[Path] =
    Using.resource(Files.walk(folder))(_.iterator.asScala.toList)

  /** Every file and folder with its mode, without the parts of names that are random. */
  def listing(folder: Path): Seq[String] = filesUnder(folder).map { file =>
    val name = folder.relativize(file).toString.replaceAll("[0-9a-f]{8}-[0-9a-f-]{27}", "")
    s"$name ${Files.getAttribute(file, "unix:mode")}"
  }.sorted
}
