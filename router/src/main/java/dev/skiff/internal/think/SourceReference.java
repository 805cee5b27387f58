package dev.skiff.internal.think;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.FileListing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * A source that a plan reads.
 *
 * @param named the columns that the plan picks out
 */
record SourceReference(HadoopFsRelation relation, List<Attribute> output, Set<String> named) {
  /** A loop that adds to a DataFrame has each version analysed, so only the top is looked at. */
  private static final int MOST_NODES = 200;

  /** Until a plan is optimised, its select lists name columns that nothing will read. */
  static List<SourceReference> in(LogicalPlan plan, boolean optimized) {
    List<LogicalPlan> nodes = new ArrayList<>(List.of(plan));
    List<LogicalRelation> tables = new ArrayList<>();
    for (int i = 0; i < nodes.size() && i < MOST_NODES; i++) {
      LogicalPlan node = nodes.get(i);
      nodes.addAll(Trees.children(node));
      nodes.addAll(Plans.subqueryPlans(node));
      if (node instanceof LogicalRelation table
          && !table.isStreaming()
          && table.relation() instanceof HadoopFsRelation files
          && FileListing.isInMemory(files)) {
        tables.add(table);
      }
    }
    Set<ExprId> read = new HashSet<>();
    for (LogicalPlan node :
        tables.isEmpty() ? List.<LogicalPlan>of() : Iterables.limit(nodes, MOST_NODES)) {
      if (!node.children().isEmpty() && (optimized || !(node instanceof Project))) {
        Scala.list(node.references()).forEach(column -> read.add(column.exprId()));
      }
    }
    return tables.stream().map(table -> of(table, read)).toList();
  }

  private static SourceReference of(LogicalRelation table, Set<ExprId> read) {
    List<Attribute> output = Plans.output(table);
    return new SourceReference(
        (HadoopFsRelation) table.relation(),
        output,
        output.stream()
            .filter(column -> read.contains(column.exprId()))
            .map(Attribute::name)
            .collect(Collectors.toSet()));
  }

  /** Adds the columns of an earlier reference to the same source. */
  SourceReference after(SourceReference earlier) {
    return new SourceReference(relation, output, Sets.union(named, earlier.named).immutableCopy());
  }

  Columns columns() {
    return Columns.of(relation, output, named);
  }
}
