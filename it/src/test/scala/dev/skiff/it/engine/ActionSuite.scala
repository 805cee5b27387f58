package dev.skiff.it.engine

import java.util.concurrent.FutureTask

import scala.jdk.CollectionConverters._

import dev.skiff.it.fixture.{ParitySuite, Printed}
import org.apache.spark.sql.Dataset

class ActionSuite extends ParitySuite {
  private val actions = Seq[(String, Dataset[_] => Seq[Any])](
    "collect" -> (_.collect().toSeq),
    "collectAsList" -> (_.collectAsList().asScala.toSeq),
    "take" -> (_.take(5).toSeq),
    "head" -> (_.head(500).toSeq),
    "first" -> (frame => Seq(frame.first())),
    "tail" -> (_.tail(4).toSeq),
    "count" -> (frame => Seq(frame.count())),
    "show" -> (frame => Printed.by(frame.show())),
    "isEmpty" -> (frame => Seq(frame.isEmpty))
  )

  for ((name, action) <- actions) {
    test(name) {
      query("SELECT *, score * 2 FROM orders WHERE quantity > 3").via(action).ordered.runsLocally()
      query("SELECT region, sum(price) FROM sales GROUP BY 1 ORDER BY 1")
        .via(action)
        .ordered
        .onlyWithAnsi(true)
        .runsLocally()
    }
  }

  test("every action but first on no rows") {
    query("SELECT * FROM orders WHERE id % 2 = 5")
      .via(frame => actions.filter(_._1 != "first").map(_._2(frame)))
      .ordered
      .onlyWithAnsi(true)
      .runsLocally()
  }

  test("one Dataset collected twice") {
    query("SELECT id FROM orders WHERE quantity = 1")
      .via(frame => Seq.fill(2)(frame.collect().toSeq))
      .ordered
      .runsLocally()
  }

  test("toLocalIterator is Spark's") {
    query("SELECT region, sum(price) FROM sales GROUP BY 1 ORDER BY 1")
      .via(_.toLocalIterator().asScala.toSeq)
      .ordered
      .runsOnSpark("rdd_requested")
  }

  test("queries from several threads at once") {
    // New threads, so that none carries another query's job group.
    def together(counts: Seq[() => Long]) = {
      val tasks = counts.map(count => new FutureTask[Long](() => count()))
      tasks.foreach(new Thread(_).start())
      tasks.map(_.get())
    }
    query("SELECT item, price FROM sales")
      .via(frame => together((1 to 8).map(n => () => frame.where(s"item % 8 < $n").count())))
      .ordered
      .onlyWithAnsi(true)
      .runsLocally()
  }
}
