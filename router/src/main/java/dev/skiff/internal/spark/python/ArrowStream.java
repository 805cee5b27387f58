package dev.skiff.internal.spark.python;

import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.api.python.PythonRDD$;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.arrow.ArrowBatchStreamWriter;
import org.apache.spark.sql.execution.arrow.ArrowConverters$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.runtime.BoxedUnit;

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

  /** Runs the query on the serving thread, as Spark does, so errors reach Python the same way. */
  static Object[] serve(Dataset<?> frame) {
    ArrowStream stream = new ArrowStream(frame);
    return PythonRDD$.MODULE$.serveToStream(
        "serve-Arrow",
        out ->
            SQLExecution.withNewExecutionId(
                stream.query,
                Option.apply("collectAsArrowToPython"),
                () -> {
                  stream.writeTo(new DataOutputStream(out));
                  return BoxedUnit.UNIT;
                }));
  }

  private void writeTo(DataOutputStream out) {
    String zone = conf.sessionLocalTimeZone();
    boolean largeTypes = conf.arrowUseLargeVarTypes();
    var writer = new ArrowBatchStreamWriter(schema, out, zone, uniqueFieldNames, largeTypes);
    int written = 0;
    try (var batches =
        ArrowConverters$.MODULE$.toBatchIterator(
            Scala.scalaIterator(Iterators.forArray(query.executedPlan().executeCollect())),
            schema,
            conf.arrowMaxRecordsPerBatch(),
            zone,
            uniqueFieldNames,
            largeTypes,
            null)) {
      for (; batches.hasNext(); written++) {
        writer.writeBatches(Option.apply(batches.next()).iterator());
      }
    } finally {
      // Python reads to the end of the stream before it asks whether the query failed.
      writer.end();
      writeOrder(out, written);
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
