package dev.skiff.it.fuzz;

import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A way to get at a DataFrame's rows. Each must give those of {@code collect}. */
enum Action {
  COLLECT,
  WRITE,
  CACHE,
  CHECKPOINT,
  RDD;

  static Action of(Choices choices) {
    return choices.percent(60) ? COLLECT : choices.oneOf(List.of(WRITE, CACHE, CHECKPOINT, RDD));
  }

  List<Row> rows(Dataset<Row> frame, java.nio.file.Path folder) {
    return switch (this) {
      case COLLECT -> frame.collectAsList();
      case WRITE -> written(frame, folder.resolve(UUID.randomUUID().toString()).toString());
      case CACHE -> cached(frame);
      case CHECKPOINT -> frame.localCheckpoint().collectAsList();
      case RDD -> frame.toJavaRDD().collect();
    };
  }

  /** Parquet keeps every value as it is, but wants names that differ. */
  private static List<Row> written(Dataset<Row> frame, String path) {
    Dataset<Row> named =
        frame.toDF(
            IntStream.range(0, frame.columns().length)
                .mapToObj(i -> "c" + i)
                .toArray(String[]::new));
    named.write().parquet(path);
    return frame.sparkSession().read().schema(named.schema()).parquet(path).collectAsList();
  }

  private static List<Row> cached(Dataset<Row> frame) {
    frame.cache();
    try {
      return frame.select("*").collectAsList();
    } finally {
      frame.unpersist();
    }
  }
}
