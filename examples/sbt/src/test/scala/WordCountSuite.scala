import org.apache.spark.sql.SparkSession
import org.scalatest.funsuite.AnyFunSuite

class WordCountSuite extends AnyFunSuite {
  test("counts each word") {
    val spark = SparkSession.builder().master("local[2]").getOrCreate()
    import spark.implicits._
    try {
      val counts = Seq("to", "be", "to").toDF("word").groupBy("word").count()
      assert(counts.as[(String, Long)].collect().toMap == Map("to" -> 2L, "be" -> 1L))

      // Your own tests need not ask. This shows that Skiff is on.
      assert(spark.sql("SELECT route FROM skiff_history()").as[String].first() == "local")
    } finally spark.stop()
  }
}
