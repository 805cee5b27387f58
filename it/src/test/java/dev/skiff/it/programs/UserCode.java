package dev.skiff.it.programs;

import com.google.common.collect.Iterators;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;

/** A function that returns what it is given, and logs each call. */
record UserCode(String name, int run) implements UDF1<Long, Long>, MapPartitionsFunction<Row, Row> {
  /** The argument is the row's id, or "start" for the start of a partition. */
  record Call(UserCode code, int partition, String argument) {}

  /** Static, since tasks get copies of the function. */
  private static final BlockingQueue<Call> LOG = new LinkedBlockingQueue<>();

  /** Empties the log. A task that outlived an earlier run does not count. */
  static List<Call> takeCalls(int run) {
    List<Call> calls = new ArrayList<>();
    LOG.drainTo(calls);
    calls.removeIf(call -> call.code.run != run);
    return calls;
  }

  @Override
  public Long call(Long id) {
    log(String.valueOf(id));
    return id;
  }

  @Override
  public Iterator<Row> call(Iterator<Row> rows) {
    log("start");
    return Iterators.transform(
        rows,
        row -> {
          log(String.valueOf(row.get(0)));
          return row;
        });
  }

  private void log(String argument) {
    LOG.add(
        new Call(this, TaskContext.get() == null ? -1 : TaskContext.getPartitionId(), argument));
  }
}
