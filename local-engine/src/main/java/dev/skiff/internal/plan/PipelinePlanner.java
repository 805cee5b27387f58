package dev.skiff.internal.plan;

import dev.skiff.internal.operator.BorrowedOperator;
import dev.skiff.internal.operator.FilterOperator;
import dev.skiff.internal.operator.ProjectOperator;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.TableFormats;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ObjectProducer;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * Plans a run of filters and select lists together with what lies below, since they decide what a
 * scan reads.
 */
final class PipelinePlanner {
  private final LocalPlanner planner;
  private final LogicalPlan top;

  /** The filters and select lists, lowest first. */
  private final Deque<LogicalPlan> steps = new ArrayDeque<>();

  private final LogicalPlan source;

  PipelinePlanner(LocalPlanner planner, LogicalPlan top) {
    this.planner = planner;
    this.top = top;
    LogicalPlan node = top;
    for (; node instanceof Project || node instanceof Filter; node = node.children().head()) {
      steps.push(node);
    }
    source = node;
  }

  static boolean namesFile(Expression node) {
    return node instanceof InputFileName
        || node instanceof InputFileBlockStart
        || node instanceof InputFileBlockLength;
  }

  Planned plan(Demand demand) {
    if (source instanceof ObjectProducer) {
      return BorrowPlanner.plan(planner, top, demand);
    }
    Deque<Demand> demands = new ArrayDeque<>();
    Demand below = demand;
    for (Iterator<LogicalPlan> downward = steps.descendingIterator(); downward.hasNext(); ) {
      below = downward.next() instanceof Filter ? below.filtered() : below;
      demands.push(below);
    }
    Planned planned;
    if (source instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation files) {
      if (TableFormats.isDelta(files)) {
        TableFormatPlanner.admitDelta(planner, files);
        return borrowed(demand);
      }
      FilePlanner scan = new FilePlanner(planner, table, files, request(below));
      if (scan.isBorrowed()) {
        var unused = scan.plan(false);
        return borrowed(demand);
      }
      planned = scan.plan(namesFile());
    } else if (TableFormatPlanner.admitsExternal(planner, top, source)) {
      return borrowed(demand);
    } else {
      planned =
          source.children().isEmpty()
              ? LeafPlanner.plan(planner, source, request(below))
              : planner.plan(source, below);
    }
    for (LogicalPlan step : steps) {
      planned =
          planner.checked(
              step, apply(step, planned, demands.pop()), source instanceof LogicalRelation);
    }
    return planned;
  }

  private Planned borrowed(Demand demand) {
    Planned planned =
        new Planned(new BorrowedOperator(top, List.of(), List.of(), Plans.output(top), demand), 1);
    for (LogicalPlan step : steps) {
      planned = planner.checked(step, planned, true);
    }
    return planned;
  }

  private static Planned apply(LogicalPlan step, Planned input, Demand demand) {
    return step instanceof Filter filter
        ? new Planned(new FilterOperator(input.operator(), filter.condition(), demand), 1)
        : input.with(
            new ProjectOperator(
                input.operator(),
                Expressions.upcast(((Project) step).projectList()),
                Plans.output(step),
                demand));
  }

  /** Returns the source's columns that are read, in its own order. */
  private List<Attribute> columns() {
    Set<ExprId> read = new HashSet<>();
    for (LogicalPlan step : steps) {
      Scala.list(step.references()).forEach(column -> read.add(column.exprId()));
      if (step instanceof Project) {
        return Plans.output(source).stream()
            .filter(column -> read.contains(column.exprId()))
            .toList();
      }
    }
    return Plans.output(source);
  }

  private ScanRequest request(Demand demand) {
    return new ScanRequest(
        columns(),
        steps.peek() instanceof Filter filter
            ? Expressions.conjuncts(filter.condition())
            : List.of(),
        demand);
  }

  private boolean namesFile() {
    return steps.stream()
        .flatMap(step -> Scala.list(step.expressions()).stream())
        .anyMatch(
            expression ->
                !expression.deterministic()
                    && Trees.exists(expression, PipelinePlanner::namesFile));
  }
}
