package dev.skiff.internal.python;

import com.google.common.collect.Iterators;
import dev.skiff.internal.route.SkiffLocalExec;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.version.Shim;
import java.util.Iterator;
import java.util.Optional;
import org.apache.spark.api.python.PythonRDD;
import org.apache.spark.api.python.SerDeUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.python.EvaluatePython;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The stream that {@code collect} reads in Python: batches of pickled rows. */
final class PickleStream {
  private PickleStream() {}

  /** Runs a query that was planned for the driver, and serves its rows unless it gives up. */
  static Optional<Object[]> serve(Dataset<?> frame) {
    return localRows(frame.queryExecution(), null).map(rows -> serve(frame, rows));
  }

  /** Runs a query that was planned for the driver as an action of this name, unless it gives up. */
  static Optional<Iterator<InternalRow>> localRows(QueryExecution query, @Nullable String action) {
    return SQLExecution.withNewExecutionId(
        query,
        Option.apply(action),
        () ->
            query.executedPlan() instanceof SkiffLocalExec local
                ? local.executeIfLocal()
                : Optional.of(Iterators.forArray(query.executedPlan().executeCollect())));
  }

  private static Object[] serve(Dataset<?> frame, Iterator<InternalRow> rows) {
    EvaluatePython.registerPicklers();
    var toPython = Shim.RUNNING.toPython(frame.schema(), Sessions.conf(frame.sparkSession()));
    Iterator<Object> values = Iterators.transform(rows, toPython::apply);
    var batches = new SerDeUtil.AutoBatchedPickler(Scala.scalaIterator(values));
    return PythonRDD.serveIterator(batches.map(batch -> (Object) batch), "serve-DataFrame");
  }
}
