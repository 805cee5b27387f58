package dev.skiff.internal.udf.python.guard;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.skiff.internal.spark.Evaluation;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.task.PythonCall;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/**
 * What a task needs to run a {@link PythonGuard}.
 *
 * @param failed the number of the column that says whether a row has failed the guard
 * @param inputs what the original step reads, bound to a row
 * @param outputs the repaired row, bound to a row that is followed by the step's answer
 */
public record GuardPlan(
    PythonCall call,
    List<DataType> types,
    int failed,
    List<Expression> inputs,
    List<Expression> outputs,
    int batchRows,
    long batchBytes,
    boolean wholeBatches,
    boolean isPure)
    implements Serializable {
  static GuardPlan of(
      SparkSession session,
      Attribute failed,
      Seq<Expression> inputs,
      Seq<Attribute> results,
      PythonStep original,
      Seq<Attribute> columns) {
    List<Attribute> row = Scala.list(columns);
    List<ExprId> answer = Lists.transform(Plans.output(original.plan()), Attribute::exprId);
    Set<ExprId> replaced = Trees.ids(Scala.list(results));
    List<Expression> outputs = new ArrayList<>();
    for (Attribute column : row) {
      int answered = replaced.contains(column.exprId()) ? answer.indexOf(column.exprId()) : -1;
      int source = answered < 0 ? outputs.size() : row.size() + answered;
      outputs.add(new BoundReference(source, column.dataType(), true));
    }
    return new GuardPlan(
        original.prepare(session),
        row.stream().map(Attribute::dataType).toList(),
        Iterables.indexOf(row, failed::semanticEquals),
        Evaluation.bind(inputs, columns),
        outputs,
        original.batchRows(),
        original.batchBytes(),
        original.wholeBatches(),
        original.isPure());
  }

  /** Generated code calls this. */
  public RowRepair create() {
    return new RowRepair(this);
  }

  /** Repairs a whole stream, inside a task. */
  public Iterator<InternalRow> over(Iterator<InternalRow> input) {
    return wholeBatches ? new BatchRepair(this, input) : create().over(input);
  }

  /** Returns what makes the original step's input of a row. It reuses its result. */
  UnaryOperator<InternalRow> inputOf() {
    return Evaluation.compile(inputs);
  }

  /** Returns what makes the repaired row of a held row, which it may change, and its answer. */
  BinaryOperator<InternalRow> merger() {
    int[] changed =
        IntStream.range(0, types.size()).filter(column -> source(column) >= 0).toArray();
    if (changed.length == 1 && UnsafeRow.isFixedLength(types.get(changed[0]))) {
      // The usual case: one number, whose eight bytes are copied into place.
      int column = changed[0];
      int source = source(column);
      return (row, answer) -> {
        if (answer.isNullAt(source)) {
          row.setNullAt(column);
        } else {
          row.setLong(column, ((UnsafeRow) answer).getLong(source));
        }
        return row;
      };
    }
    UnaryOperator<InternalRow> projection = Evaluation.compile(outputs);
    JoinedRow both = new JoinedRow();
    return (row, answer) -> projection.apply(both.apply(row, answer));
  }

  /** Returns where the answer has a column. It is negative if the row keeps its own. */
  private int source(int column) {
    return ((BoundReference) outputs.get(column)).ordinal() - types.size();
  }
}
