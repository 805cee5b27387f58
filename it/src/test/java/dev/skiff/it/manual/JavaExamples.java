package dev.skiff.it.manual;

import dev.skiff.LocalFrame;
import dev.skiff.Skiff;
import dev.skiff.WindowMatrix;
import java.util.function.BiConsumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The manual's Java examples, word for word. {@code ManualSuite} runs them. */
final class JavaExamples {
  private JavaExamples() {}

  static void runningCount(Dataset<Row> df) {
    try (LocalFrame frame = Skiff.frame(df)) {
      var key = frame.longColumn("key");
      var run = frame.addIntColumn("run");
      for (int i = 0; i < frame.size(); i++) {
        run.set(i, i > 0 && key.get(i) == key.get(i - 1) ? run.get(i - 1) + 1 : 1);
      }
      frame.toDataFrame().groupBy("run").count().show();
    }
  }

  static void matrices(LocalFrame frame, BiConsumer<Integer, double[][]> plot) {
    for (WindowMatrix matrix : frame.rollingCorr("day", 30)) {
      plot.accept(matrix.row(), matrix.values());
    }
  }
}
