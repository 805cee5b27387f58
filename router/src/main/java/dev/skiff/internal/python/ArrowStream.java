package dev.skiff.internal.python;

import com.google.common.collect.Iterators;
import dev.skiff.internal.route.SkiffLocalExec;
import dev.skiff.internal.sink.ViewSink;
import dev.skiff.internal.spark.PythonSocket;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.task.Executions;
import dev.skiff.internal.spark.version.PythonSide;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** The stream that {@code toPandas} and {@code toArrow} read: Arrow batches, then their order. */
final class ArrowStream {
  private final Dataset<?> frame;
  private final StructType schema;
  private final SQLConf conf;
  private final boolean uniqueFieldNames;

  private ArrowStream(Dataset<?> frame) {
    this.frame = frame;
    schema = frame.schema();
    conf = Sessions.conf(frame.sparkSession());
    uniqueFieldNames = conf.pandasStructHandlingMode().equals("legacy");
  }

  /**
   * As in Spark, the serving thread runs the action and keeps its error. It first tells {@code
   * started} of itself.
   */
  static Object[] serve(Dataset<?> frame, Consumer<Thread> started) {
    ArrowStream stream = new ArrowStream(frame);
    return PythonSocket.serve(
        "serve-Arrow",
        out -> {
          started.accept(Thread.currentThread());
          Executions.action(
              frame.queryExecution(),
              "collectAsArrowToPython",
              () -> {
                stream.write(new DataOutputStream(out));
                return out;
              });
        });
  }

  private void write(DataOutputStream out) {
    var writer = PythonSide.arrowWriter(schema, out, uniqueFieldNames, conf);
    AtomicInteger written = new AtomicInteger();
    Consumer<byte[]> send =
        batch -> {
          writer.writeBatches(Option.apply(batch).iterator());
          written.incrementAndGet();
        };
    try {
      PythonSide.arrowBatches(
          Scala.scalaIterator(localRows(send)), schema, uniqueFieldNames, conf, send);
    } finally {
      // Python reads to the end of the stream before it asks whether the query failed.
      writer.end();
      writeOrder(out, written.get());
    }
  }

  /** Runs the query, which was planned for the driver. If it gives up, Spark's batches are sent. */
  private Iterator<InternalRow> localRows(Consumer<byte[]> send) {
    SparkPlan plan = frame.queryExecution().executedPlan();
    return plan instanceof SkiffLocalExec local
        ? local.executeOr(
            new ViewSink(),
            stock -> {
              fromSpark(stock, send);
              return Collections.emptyIterator();
            })
        : Iterators.forArray(plan.executeCollect());
  }

  /** Runs as many partitions at a time as there are cores, so that the driver holds no more. */
  private void fromSpark(SparkPlan plan, Consumer<byte[]> send) {
    JavaRDD<byte[]> batches = frame.toArrowBatchRdd(plan).toJavaRDD();
    int cores = batches.context().defaultParallelism();
    int partitions = batches.getNumPartitions();
    for (int first = 0; first < partitions; first += cores) {
      int[] some = IntStream.range(first, Math.min(partitions, first + cores)).toArray();
      Stream.of(batches.collectPartitions(some)).flatMap(List::stream).forEach(send);
    }
  }

  private static void writeOrder(DataOutputStream out, int batches) {
    try {
      out.writeInt(batches);
      for (int i = 0; i < batches; i++) {
        out.writeInt(i);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
