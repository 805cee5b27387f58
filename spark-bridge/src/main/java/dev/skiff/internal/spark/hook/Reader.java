package dev.skiff.internal.spark.hook;

import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.reach.Reach;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.InputRDDCodegen;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Who has called an operator for its rows. Whoever is not recognised gets just what Spark gives.
 */
public enum Reader {
  /** A Dataset's action, or Skiff. They read any kind of row, and return them all to the caller. */
  ACTION,
  /** PySpark's {@code toPandas} and {@code toArrow}, which collect through an RDD. */
  ARROW_COLLECT,
  /** A table format's writer of files, which starts its job at once. */
  FILE_WRITER,
  OTHER;

  private static final List<String> OPERATORS_OWN =
      List.of(
          Reader.class.getName(),
          "scala.",
          "org.apache.spark.util.",
          "org.apache.spark.rdd.RDDOperationScope",
          SparkPlan.class.getName(),
          InputRDDCodegen.class.getName(),
          InputAdapter.class.getName());

  /** Call from an operator. */
  public static Reader ofOperator(SQLConf conf) {
    return Reach.CALLER.isOpen(conf)
        ? StackWalker.getInstance()
            .walk(frames -> classify(frames.dropWhile(Reader::isOperators).iterator()))
        : OTHER;
  }

  private static boolean isOperators(StackWalker.StackFrame frame) {
    String type = frame.getClassName();
    return type.endsWith("Exec") || OPERATORS_OWN.stream().anyMatch(type::startsWith);
  }

  private static Reader classify(Iterator<StackWalker.StackFrame> frames) {
    if (!frames.hasNext()) {
      return OTHER;
    }
    StackWalker.StackFrame frame = frames.next();
    String type = frame.getClassName();
    if (type.startsWith("dev.skiff.internal.")) {
      return ACTION;
    } else if (!type.startsWith("org.apache.spark.sql.")) {
      return OTHER;
    } else if (type.endsWith("FileFormatWriter$")) {
      return FILE_WRITER;
    } else if (!type.endsWith(".Dataset")) {
      return OTHER;
    }
    return frame.getMethodName().contains("toArrowBatchRdd") ? ofBatches(frames) : ACTION;
  }

  private static Reader ofBatches(Iterator<StackWalker.StackFrame> frames) {
    return Iterators.any(
            Iterators.limit(frames, 4),
            frame -> frame.getMethodName().contains("collectAsArrowToPython"))
        ? ARROW_COLLECT
        : OTHER;
  }
}
