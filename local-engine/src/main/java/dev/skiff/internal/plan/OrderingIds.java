package dev.skiff.internal.plan;

import dev.skiff.internal.spark.Trees;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/**
 * Recognises generated ids that a query only sorts by, as {@code pyspark.pandas} does to keep its
 * rows in order. Any ids that rise with the rows then give the same result.
 */
final class OrderingIds {
  private final Set<ExprId> ids = new HashSet<>();

  private OrderingIds() {}

  static boolean onlyOrder(LogicalPlan root, Expression column) {
    if (!(column instanceof Alias id && id.child() instanceof MonotonicallyIncreasingID)) {
      return false;
    }
    OrderingIds search = new OrderingIds();
    search.ids.add(id.exprId());
    return root.exists(node -> node.expressions().contains(column))
        && search.staysHidden(root)
        && !search.isGivenBy(root);
  }

  private boolean staysHidden(LogicalPlan node) {
    if (!Trees.children(node).stream().allMatch(this::staysHidden)) {
      return false;
    }
    // A union passes columns on by position, and would compare the ids of its branches.
    return !(node instanceof Union && Trees.children(node).stream().anyMatch(this::isGivenBy))
        && Trees.expressions(node).stream()
            .allMatch(part -> (node instanceof Project && passesOn(part)) || !readsValue(part));
  }

  private boolean passesOn(Expression column) {
    if (column instanceof Alias renamed && isId(renamed.child())) {
      ids.add(renamed.exprId());
      return true;
    }
    return isId(column);
  }

  private boolean readsValue(Expression part) {
    if (part instanceof WindowSpecDefinition window
        && window.frameSpecification() instanceof SpecifiedWindowFrame frame
        && frame.frameType().sql().equals("RANGE")
        && frame.isValueBound()) {
      return Trees.exists(part, this::isId);
    }
    return !(part instanceof SortOrder order && isId(order.child()))
        && (isId(part) || part.children().exists(this::readsValue));
  }

  private boolean isGivenBy(LogicalPlan plan) {
    return plan.output().exists(this::isId);
  }

  private boolean isId(Expression part) {
    return part instanceof Attribute column && ids.contains(column.exprId());
  }
}
