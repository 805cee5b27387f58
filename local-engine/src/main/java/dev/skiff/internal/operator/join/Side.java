package dev.skiff.internal.operator.join;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Column;
import dev.skiff.internal.column.Constant;
import dev.skiff.internal.kernel.Inputs;
import dev.skiff.internal.kernel.Kernels;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Streams;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One input of a join. Unless it has large files to read, it is read to its end at once. Its
 * columns stay lazy, so that costs little more than its filters.
 */
final class Side {

  private final List<Attribute> columns;
  private List<List<Batch>> partitions = List.of();
  private long rows;
  private long owned;
  private @Nullable Operator operator;

  private @Nullable Pending unread;

  private Side(List<Attribute> columns) {
    this.columns = columns;
  }

  static Side of(Run run, Operator operator) {
    Side side = new Side(operator.output());
    long pending = pendingRows(run);
    long before = run.mark();
    Flow flow = run.open(operator);
    if (pendingRows(run) > pending) {
      side.operator = operator;
      side.unread = new Pending(run, flow, pendingRows(run) - pending, run.mark() - before);
    } else {
      side.read(run, flow, run.mark() - before);
    }
    return side;
  }

  static Side of(List<Attribute> columns, List<Batch> batches) {
    Side side = new Side(columns);
    side.partitions = List.of(batches);
    side.rows = Batch.rows(batches);
    return side;
  }

  private static long pendingRows(Run run) {
    return run.streams().map(Streams::pendingRows).orElse(0L);
  }

  /**
   * Returns these rows after a streaming step, whose state has taken {@code moreOwned} bytes. This
   * side is used up.
   */
  Side then(Run run, List<Attribute> output, UnaryOperator<Flow> step, long moreOwned) {
    Side side = new Side(output);
    if (unread != null) {
      side.unread = unread.then(step, moreOwned);
    } else {
      // The result may share these rows' columns, so they stay counted.
      side.read(run, step.apply(flow()), moreOwned);
      side.owned += owned;
    }
    return side;
  }

  /** Reads whatever is unread, as a build side must be. */
  void hold(Run run) {
    if (unread != null) {
      read(run, unread.flow(), unread.owned);
      unread = null;
    }
  }

  private void read(Run run, Flow flow, long flowOwns) {
    long before = run.mark() - flowOwns;
    partitions = run.collectAndRelease(flow, flowOwns);
    rows = partitions.stream().mapToLong(Batch::rows).sum();
    owned = run.mark() - before;
  }

  boolean isUnread() {
    return unread != null;
  }

  /** Returns the bytes that its rows have reserved, once they are held. */
  long owned() {
    return owned;
  }

  /** Returns where unread rows come from, unless they have been joined since. */
  @Nullable Operator operator() {
    return operator;
  }

  List<Attribute> columns() {
    return columns;
  }

  List<List<Batch>> partitions() {
    return partitions;
  }

  /** Returns an estimate if the rows are unread, and starts to read them for that. */
  long rows() {
    return unread == null ? rows : unread.rows();
  }

  /** Returns how many rows are held. */
  long heldRows() {
    return unread == null ? rows : 0;
  }

  /** Returns the first rows of an unread input. */
  Side head() {
    return of(columns, Objects.requireNonNull(unread).sample());
  }

  List<DataType> types() {
    return columns.stream().map(Attribute::dataType).toList();
  }

  List<Batch> batches() {
    return partitions.stream().flatMap(List::stream).toList();
  }

  Flow flow() {
    return unread != null ? unread.flow() : Flow.ofPartitions(partitions);
  }

  Batch nulls(int size) {
    return Batch.of(
        size,
        columns.stream()
            .map(column -> new Constant(column.dataType(), null))
            .toArray(Column[]::new));
  }

  /** Evaluates expressions over some of these rows. */
  UnaryOperator<Batch> evaluator(Run run, List<Expression> expressions) {
    return new Kernels(run, new Inputs(columns), 0, 1).project(expressions);
  }
}
