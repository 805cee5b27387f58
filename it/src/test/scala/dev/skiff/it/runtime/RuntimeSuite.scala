package dev.skiff.it.runtime

import java.nio.file.Files

import dev.skiff.it.fixture.{JavaProcess, Sampled, Sessions}

/** The runtime belongs to a context, so it is compared with stock Spark in JVMs of its own. */
class RuntimeSuite extends Sampled {
  private val classPath = sys.props("java.class.path")

  private def passes(suite: Class[_]) = JavaProcess.run(
    JavaProcess.sparkFlags,
    classPath,
    "org.scalatest.tools.Runner",
    "-oWS",
    "-s",
    suite.getName)

  test("jobs give what they give on stock Spark")(passes(classOf[JobChecks]))

  test("the user's choices win, and nothing reaches the next context") {
    passes(classOf[SetUpChecks])
  }

  test("stock Spark and the runtime resume each other's streams after a kill in mid-batch") {
    val folder = Sessions.newFolder()
    val input = Files.createDirectory(folder.resolve("in"))
    // Each file repeats half of the one before, which only the state can tell.
    for (batch <- 0 until 5) {
      val ids = (batch * 50 until batch * 50 + 100).mkString("\n")
      assert(
        Files
          .writeString(input.resolve(s"$batch.csv"), ids)
          .toFile
          .setLastModified(1000L * batch + 1000))
    }
    def run(side: String, fatalId: Int, status: Int) = JavaProcess.runTo(
      status,
      JavaProcess.sparkFlags,
      classPath,
      Seq(KilledStream.getClass.getName.stripSuffix("$"), folder.toString, side, s"$fatalId"))
    def logged(log: String) = folder.resolve(s"checkpoint/$log").toFile.list().count(_.head.isDigit)
    val killed = 128 + 9

    run("runtime", fatalId = 120, killed)
    assert((logged("offsets"), logged("commits")) == ((2, 1)))
    run("stock", fatalId = 220, killed)
    assert((logged("offsets"), logged("commits")) == ((4, 3)))
    assert(run("runtime", fatalId = -1, 0).contains((0 until 300).mkString("ids ", " ", "")))
  }
}
