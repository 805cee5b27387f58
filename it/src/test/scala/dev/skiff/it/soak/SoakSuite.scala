package dev.skiff.it.soak

import dev.skiff.bench.soak.FaultsTrial
import dev.skiff.bench.soak.ThreadsTrial
import dev.skiff.bench.soak.Workload
import java.lang.ref.WeakReference

import scala.jdk.CollectionConverters._

import dev.skiff.internal.run.FaultPoint
import dev.skiff.bench.soak.Holdings
import dev.skiff.it.fixture.Sessions
import dev.skiff.bench.race
import org.scalatest.concurrent.Eventually.{eventually, interval, timeout}
import dev.skiff.it.fixture.Sampled
import org.scalatest.time.SpanSugar._

/** Brief runs of the trials of `bin/soak`. */
class SoakSuite extends Sampled {
  override protected def sample: Set[String] = Set.empty

  private def fresh() = {
    val sessions = Sessions.fresh()
    new race.Sessions(sessions.stock, sessions.skiff)
  }

  test("16 threads query files that are being replaced, cached and unpersisted") {
    assert(ThreadsTrial.runBriefly(fresh(), 300).asScala == Nil)
  }

  test("a failure wherever a scan or an iterator allocates or reads") {
    val sweep = FaultsTrial.runBriefly(fresh())
    assert(sweep.problems.asScala == Nil)
    assert(FaultPoint.values.filterNot(point => sweep.counts.contains(point.name)).toSeq == Nil)
  }

  test("queries, failures and abandoned iterators leave no memory behind") {
    val sessions = fresh()
    val before = Holdings.besidesCache(sessions.skiff)
    (0 until 40).foreach(new Workload(sessions.skiff, sessions.stock).run)
    assert(!Holdings.besidesCache(sessions.skiff).isWorseThan(before))
  }

  test("a session that has run queries can be collected") {
    def used() = {
      val sessions = fresh()
      val workload = new Workload(sessions.skiff, sessions.stock)
      Seq(0, 1, 2, 3, 4, 10, 26).foreach(workload.run)
      new WeakReference(sessions.skiff)
    }
    // A thread that Spark happens to start during a query keeps that query's session.
    val sessions = Seq.fill(3)(used())
    eventually(timeout(20.seconds), interval(100.millis)) {
      System.gc()
      assert(sessions.exists(_.get == null))
    }
  }
}
