package dev.skiff.internal.python;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.task.Executions;
import dev.skiff.internal.spark.version.Shim;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.api.python.PythonRDD;
import org.apache.spark.api.python.SerDeUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.python.EvaluatePython;

/** The stream that {@code collect} reads in Python: batches of pickled rows. */
final class PickleStream {
  /** Above this, a socket is quicker than text. */
  private static final int FEW_BYTES = 64 << 10;

  private PickleStream() {}

  /**
   * Runs any query as an action of this name. Returns a few batches in Base64 with spaces between,
   * and more as the address of a socket.
   */
  static Object collect(Dataset<?> frame, String action) {
    QueryExecution query = frame.queryExecution();
    InternalRow[] rows =
        Executions.action(
            query,
            action,
            () -> {
              query.executedPlan().resetMetrics();
              return query.executedPlan().executeCollect();
            });
    Iterator<byte[]> batches = pickles(frame, Iterators.forArray(rows));
    List<byte[]> first = new ArrayList<>();
    try {
      for (long bytes = 0; batches.hasNext(); bytes += Iterables.getLast(first).length) {
        first.add(batches.next());
        if (bytes + Iterables.getLast(first).length > FEW_BYTES) {
          return serve(Iterators.concat(first.iterator(), batches));
        }
      }
    } catch (RuntimeException unsendable) {
      // Spark meets such a value on the serving thread, so Python gets no error of the JVM's.
      return serve(pickles(frame, Iterators.forArray(rows)));
    }
    return first.stream().map(Base64.getEncoder()::encodeToString).collect(Collectors.joining(" "));
  }

  private static Iterator<byte[]> pickles(Dataset<?> frame, Iterator<InternalRow> rows) {
    EvaluatePython.registerPicklers();
    var toPython = Shim.RUNNING.toPython(frame.schema(), Sessions.conf(frame.sparkSession()));
    Iterator<Object> values = Iterators.transform(rows, toPython::apply);
    return Scala.iterator(new SerDeUtil.AutoBatchedPickler(Scala.scalaIterator(values)));
  }

  private static Object[] serve(Iterator<byte[]> batches) {
    return PythonRDD.serveIterator(
        Scala.scalaIterator(batches).map(batch -> (Object) batch), "serve-DataFrame");
  }
}
