package dev.skiff.internal.operator.join;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Column;
import dev.skiff.internal.column.Constant;
import dev.skiff.internal.kernel.Inputs;
import dev.skiff.internal.kernel.Kernels;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One input of a join, read to its end. Its columns stay lazy, so this costs little more than its
 * filters.
 */
record Side(
    List<Attribute> columns, List<List<Batch>> partitions, long rows, @Nullable Flow unread) {
  /**
   * The size of a {@link Streamed} input, which is left unread: too large ever to be the build
   * side.
   */
  private static final long UNKNOWN_ROWS = 1L << 40;

  static Side of(Run run, Operator operator) {
    Flow flow = operator.open(run);
    return operator instanceof Streamed
        ? new Side(operator.output(), List.of(), UNKNOWN_ROWS, flow)
        : of(run, operator.output(), flow);
  }

  static Side of(Run run, List<Attribute> columns, Flow flow) {
    List<List<Batch>> partitions = run.collectPartitions(flow);
    return new Side(columns, partitions, partitions.stream().mapToLong(Batch::rows).sum(), null);
  }

  List<DataType> types() {
    return columns.stream().map(Attribute::dataType).toList();
  }

  List<Batch> batches() {
    return partitions.stream().flatMap(List::stream).toList();
  }

  Flow flow() {
    return unread != null ? unread : Flow.ofPartitions(partitions);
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
