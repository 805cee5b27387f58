package dev.skiff.it.runtime

import java.nio.file.Files

import dev.skiff.internal.runtime.LocalRuntime
import dev.skiff.it.fixture.Sessions
import org.apache.hadoop.fs.{FileSystem, Path, RawLocalFileSystem}
import org.apache.spark.sql.SparkSession
import org.apache.spark.{SparkConf, SparkContext, SparkEnv, SparkException}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** Starts contexts of its own, so [[RuntimeSuite]] runs it in another JVM. */
@DoNotDiscover
class SetUpChecks extends AnyFunSuite {
  private def files(spark: SparkSession) =
    new Path("file:///").getFileSystem(spark.sparkContext.hadoopConfiguration)

  /** The parts of the context that are Skiff's. */
  private def parts(runtime: Boolean, settings: (String, String)*) =
    Contexts.run(runtime, settings) { spark =>
      val hadoop = spark.sparkContext.hadoopConfiguration
      assert(spark.sparkContext.parallelize(1 to 4).repartition(2).sum() == 10)
      val folder = new Path(Sessions.newFolder().toString, "new")
      val classes = Map(
        "checkpoints" -> hadoop.get("fs.AbstractFileSystem.file.impl"),
        "shuffles" -> SparkEnv.get.shuffleManager.getClass.getName,
        "tasks" -> SparkEnv.get.closureSerializer.getClass.getName
      )
      classes.filter(_._2.startsWith("dev.skiff.internal")).keySet ++
        Set("files").filter(_ => Contexts.processesOf(files(spark).mkdirs(folder)).isEmpty)
    }

  private val all = Set("files", "checkpoints", "shuffles", "tasks")

  test("a file system that is named after the context has started is used") {
    Contexts.run(runtime = true) { spark =>
      spark.sparkContext.hadoopConfiguration
        .set("fs.file.impl", classOf[RawLocalFileSystem].getName)
      assert(files(spark).getClass == classOf[RawLocalFileSystem])
    }
    FileSystem.closeAll()
  }

  test("file systems that are named in a file of settings added later are used") {
    val own = Map(
      "fs.file.impl" -> classOf[RawLocalFileSystem].getName,
      "fs.AbstractFileSystem.file.impl" -> "org.apache.hadoop.fs.local.RawLocalFs")
    val xml = own
      .map { case (key, value) => s"<property><name>$key</name><value>$value</value></property>" }
      .mkString("<configuration>", "", "</configuration>")
    val file = Files.writeString(Sessions.newFolder().resolve("site.xml"), xml)
    Contexts.run(runtime = true) { spark =>
      val hadoop = spark.sparkContext.hadoopConfiguration
      hadoop.reloadConfiguration()
      for (key <- own.keys) assert(hadoop.get(key).startsWith("dev.skiff"))
      hadoop.addResource(new Path(file.toString))
      for ((key, value) <- own) assert(hadoop.get(key) == value)
      assert(files(spark).getClass == classOf[RawLocalFileSystem])
    }
    FileSystem.closeAll()
  }

  test("the runtime ends with its context, whichever came first") {
    for (order <- Seq(Seq(true, false, true), Seq(false, true, false))) {
      for (runtime <- order) assert(parts(runtime) == (if (runtime) all else Set()))
      FileSystem.closeAll()
    }
  }

  test("the settings of a context do not carry the runtime to the next") {
    val settings = Contexts.run(runtime = true)(_.sparkContext.getConf.getAll.toMap)
    assert(settings.filter(_._2.contains("dev.skiff")).keySet == Set("spark.plugins"))
  }

  test("what is marked for deletion on exit outlives a context") {
    val file = Files.createFile(Sessions.newFolder().resolve("marked"))
    Contexts.run(runtime = false)(files(_).deleteOnExit(new Path(file.toString)))
    assert(parts(runtime = true) == all)
    assert(Files.exists(file))
  }

  test("the folders of blocks and of added files are deleted without a process") {
    val scratch = Sessions.newFolder()
    val settings = Seq("spark.local.dir" -> scratch.toString)
    val started = Contexts.processesOf(Contexts.run(runtime = true, settings)(_ => ()))
    assert(!started.exists(_.startsWith("rm")))
    assert(!Contexts.filesUnder(scratch).exists(_.toString.matches(".*(blockmgr|userFiles).*")))
  }

  test("a context for Python checks a closure that it has cleaned before, if the runtime is on") {
    def outcome(runtime: Boolean) = {
      val context = LocalRuntime.newContext(
        new SparkConf()
          .setMaster("local")
          .setAppName("closures")
          .set("spark.ui.enabled", "false")
          .set("spark.skiff.runtime.enabled", s"$runtime"))
      try {
        assert((context.getClass != classOf[SparkContext]) == runtime)
        for (_ <- 1 to 2) assert(SetUpChecks.tagged(context, "a").first() == "a1")
        val error = intercept[SparkException](SetUpChecks.tagged(context, new Object))
        (error.getMessage, error.getCause.getClass.getName)
      } finally context.stop()
    }
    assert(outcome(runtime = true) == outcome(runtime = false))
  }

  test("the switches") {
    assert(parts(runtime = true, "spark.skiff.runtime.enabled" -> "false") == Set())
    assert(parts(runtime = true, "spark.skiff.enabled" -> "false") == Set())
    val closed = "local_files, shuffle_manager, task_serializer, broadcasts, code_cache"
    assert(parts(runtime = true, "spark.skiff.reaches.disabled" -> closed) == Set("checkpoints"))
  }

  test("the user's own file systems, shuffle manager and classes win") {
    val own = Seq(
      "spark.hadoop.fs.file.impl" -> "org.apache.hadoop.fs.LocalFileSystem",
      "spark.hadoop.fs.AbstractFileSystem.file.impl" -> "org.apache.hadoop.fs.local.RawLocalFs",
      "spark.shuffle.manager" -> "org.apache.spark.shuffle.sort.SortShuffleManager",
      "spark.executor.userClassPathFirst" -> "true"
    )
    assert(parts(runtime = true, own: _*) == Set())
  }
}

object SetUpChecks {
  private def tagged(context: SparkContext, tag: AnyRef) =
    context.parallelize(Seq(1)).map(n => s"$tag$n")
}
