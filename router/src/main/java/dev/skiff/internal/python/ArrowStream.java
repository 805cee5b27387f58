package dev.skiff.internal.python;

import dev.skiff.internal.sink.ViewSink;
import dev.skiff.internal.spark.PythonSocket;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.version.PythonSide;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.util.Try;

/** The stream that {@code toPandas} and {@code toArrow} read: Arrow batches, then their order. */
final class ArrowStream {
  private final QueryExecution query;
  private final StructType schema;
  private final SQLConf conf;
  private final boolean uniqueFieldNames;

  private ArrowStream(Dataset<?> frame) {
    query = frame.queryExecution();
    schema = frame.schema();
    conf = Sessions.conf(frame.sparkSession());
    uniqueFieldNames = conf.pandasStructHandlingMode().equals("legacy");
  }

  /**
   * Runs the query on the calling thread, where Ctrl-C finds it, and returns nothing if it gives
   * up. The serving thread throws its error, so that it reaches Python as Spark's does.
   */
  static Optional<Object[]> serve(Dataset<?> frame) {
    ArrowStream stream = new ArrowStream(frame);
    Try<Optional<Iterator<InternalRow>>> rows =
        Try.apply(
            () -> PickleStream.localRows(stream.query, "collectAsArrowToPython", new ViewSink()));
    if (rows.isSuccess() && rows.get().isEmpty()) {
      return Optional.empty();
    }
    // Python keeps the server, and so whatever it refers to, until its own collector runs.
    AtomicReference<Try<Iterator<InternalRow>>> once =
        new AtomicReference<>(rows.map(Optional::orElseThrow));
    return Optional.of(
        PythonSocket.serve(
            "serve-Arrow",
            out ->
                SQLConf.withExistingConf(
                    stream.conf,
                    () -> {
                      stream.write(once.getAndSet(null), new DataOutputStream(out));
                      return out;
                    })));
  }

  private void write(Try<Iterator<InternalRow>> rows, DataOutputStream out) {
    var writer = PythonSide.arrowWriter(schema, out, uniqueFieldNames, conf);
    AtomicInteger written = new AtomicInteger();
    try {
      PythonSide.arrowBatches(
          Scala.scalaIterator(rows.get()),
          schema,
          uniqueFieldNames,
          conf,
          batch -> {
            writer.writeBatches(Option.apply(batch).iterator());
            written.incrementAndGet();
          });
    } finally {
      // Python reads to the end of the stream before it asks whether the query failed.
      writer.end();
      writeOrder(out, written.get());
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
