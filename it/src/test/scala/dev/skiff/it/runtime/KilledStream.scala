package dev.skiff.it.runtime

import org.apache.spark.sql.Encoders
import org.apache.spark.sql.streaming.Trigger

/** Copies distinct ids from files to files, and kills its own process when it meets one of them. */
object KilledStream {
  def main(arguments: Array[String]): Unit = {
    val (folder, fatalId) = (arguments(0), arguments(2).toInt)
    val settings = Seq("spark.sql.shuffle.partitions" -> "6")
    Contexts.run(arguments(1) == "runtime", settings) { spark =>
      spark.readStream
        .schema("id INT")
        .option("maxFilesPerTrigger", 1)
        .csv(s"$folder/in")
        .dropDuplicates("id")
        .as(Encoders.scalaInt)
        .map { id =>
          if (id == fatalId) {
            new ProcessBuilder("sh", "-c", s"kill -9 ${ProcessHandle.current.pid}")
              .start()
              .waitFor()
          }
          id
        }(Encoders.scalaInt)
        .writeStream
        .option("checkpointLocation", s"$folder/checkpoint")
        .trigger(Trigger.AvailableNow())
        .start(s"$folder/out")
        .awaitTermination()
      val ids = spark.read.parquet(s"$folder/out").collect().map(_.getInt(0))
      println(ids.sorted.mkString("ids ", " ", ""))
    }
  }
}
