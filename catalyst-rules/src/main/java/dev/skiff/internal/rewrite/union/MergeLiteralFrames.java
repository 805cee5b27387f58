package dev.skiff.internal.rewrite.union;

import com.google.common.collect.Lists;
import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.task.Lineage;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.util.SizeEstimator;
import org.jspecify.annotations.Nullable;

/**
 * Makes one local relation of neighbouring branches that hold only constants.
 *
 * <pre>
 * VALUES (1), (2) UNION ALL SELECT 3 UNION ALL VALUES (4)   →   VALUES (1), (2), (3), (4)
 * </pre>
 *
 * <p>Spark has already applied each branch's casts, and the rows keep their order. It would be
 * wrong under {@code spark_partition_id()} or a sample, since the rows change partitions.
 */
public final class MergeLiteralFrames extends UnionRewrite<List<InternalRow>> {
  /** The rows travel inside tasks, which must stay far below Spark's limit on a message. */
  private static final double MOST_BYTES = 8 << 20;

  @Override
  @Nullable List<InternalRow> read(LogicalPlan branch, LayoutSensitivity sensitivity) {
    if (branch instanceof LocalRelation relation) {
      return Scala.list(relation.data());
    } else if (branch instanceof LogicalRDD frame
        && frame.rdd() instanceof Lineage.LiteralRows literal) {
      return literal.rowsIfFew();
    } else if (branch instanceof Project project && project.child() instanceof LogicalRDD) {
      return projected(project, sensitivity);
    } else if (!(branch instanceof Project project && project.child() instanceof OneRowRelation)) {
      return null;
    }
    List<Expression> values = Lists.transform(Trees.expressions(branch), Nodes::withoutAlias);
    return values.stream().allMatch(Literal.class::isInstance)
        ? List.of(new GenericInternalRow(values.stream().map(value -> value.eval(null)).toArray()))
        : null;
  }

  /** Spark folds a projection into a local relation, but not into an RDD of literal rows. */
  private @Nullable List<InternalRow> projected(Project project, LayoutSensitivity sensitivity) {
    List<InternalRow> rows =
        Trees.expressions(project).stream().allMatch(Fallibility::isSafe)
            ? read(project.child(), sensitivity)
            : null;
    if (rows == null) {
      return null;
    }
    LogicalPlan input = Nodes.relation(Plans.output(project.child()), rows);
    return read(
        ConvertToLocalRelation.apply(new Project(project.projectList(), input)), sensitivity);
  }

  @Override
  Object key(List<InternalRow> rows) {
    return true;
  }

  @Override
  double weight(List<InternalRow> rows) {
    return rows.size() < 100 ? 0 : SizeEstimator.estimate(rows.get(0)) * (rows.size() / MOST_BYTES);
  }

  @Override
  LogicalPlan merge(
      List<List<InternalRow>> frames, List<Attribute> output, LayoutSensitivity sensitivity) {
    return Nodes.relation(output, frames.stream().flatMap(List::stream).toList());
  }
}
