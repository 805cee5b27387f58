package dev.skiff.internal.rewrite.union;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.skiff.internal.rewrite.casewhen.KeyTest;
import dev.skiff.internal.rewrite.casewhen.Keys;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.SharedSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** One scan of the rows that any of several branches wants. */
final class SharedScan {
  private final List<ScanBranch> branches;
  private final List<Expression> conditions = new ArrayList<>();
  private final LogicalPlan plan;

  private SharedScan(List<ScanBranch> originals) {
    LogicalPlan leaf = SharedSource.copy(originals.get(0).leaf());
    branches = originals.stream().map(branch -> branch.over(leaf)).toList();
    Map<Expression, Expression> common = new LinkedHashMap<>();
    branches.get(0).conjuncts().forEach(conjunct -> common.put(conjunct.canonicalized(), conjunct));
    for (ScanBranch branch : branches) {
      common
          .keySet()
          .retainAll(new HashSet<>(Lists.transform(branch.conjuncts(), Expression::canonicalized)));
    }
    for (ScanBranch branch : branches) {
      List<Expression> own =
          branch.conjuncts().stream()
              .filter(conjunct -> !common.containsKey(conjunct.canonicalized()))
              .toList();
      conditions.add(Expressions.and(own).orElse(Nodes.literal(true)));
    }
    List<Expression> filters = new ArrayList<>(common.values());
    if (!conditions.contains(Nodes.literal(true))) {
      conditions.stream().reduce(Or::new).ifPresent(filters::add);
    }
    plan = Expressions.and(filters).<LogicalPlan>map(all -> new Filter(all, leaf)).orElse(leaf);
  }

  /**
   * Returns null if the branches share so few columns that one scan might read more than they do.
   */
  static @Nullable SharedScan of(List<ScanBranch> branches) {
    SharedScan scan = new SharedScan(branches);
    int apart = scan.branches.stream().mapToInt(branch -> branch.reads().size()).sum();
    return 2 * scan.reads().size() <= apart ? scan : null;
  }

  private List<Attribute> reads() {
    return Trees.references(branches.stream().flatMap(branch -> branch.reads().stream()).toList());
  }

  LogicalPlan plan() {
    return plan;
  }

  /** Returns what a row of the scan must meet to belong to a branch. */
  Expression condition(int branch) {
    return conditions.get(branch);
  }

  /** Returns the definitions of a branch's columns over the scan. */
  Map<ExprId, Expression> columns(int branch) {
    return branches.get(branch).columns();
  }

  /** Returns each row once for each branch that wants it, with the branch's number. */
  LogicalPlan numbered(Attribute number) {
    List<Expression> columns = new ArrayList<>(reads());
    if (!areExclusive()) {
      return Nodes.explode(new MatchingBranches(conditions), number, Nodes.project(columns, plan));
    }
    List<Expression> numbers =
        IntStream.range(0, conditions.size()).<Expression>mapToObj(Nodes::literal).toList();
    columns.add(Nodes.alias(choose(conditions, numbers), number));
    return Nodes.project(columns, plan);
  }

  /** Returns the value of the branch with a given number. */
  static Expression byNumber(Attribute number, List<Expression> values) {
    // Spark's literals 0.0 and -0.0 are equal, and only their hashes tell them apart.
    if (new HashSet<>(values).size() == 1) {
      return values.get(0);
    }
    return choose(
        IntStream.range(0, values.size())
            .<Expression>mapToObj(i -> new EqualTo(number, Nodes.literal(i)))
            .toList(),
        values);
  }

  /** One of the conditions holds, so the last needs no test. */
  private static Expression choose(List<Expression> conditions, List<Expression> values) {
    return Nodes.caseWhen(
        IntStream.range(0, values.size() - 1)
            .mapToObj(i -> Map.entry(conditions.get(i), values.get(i)))
            .toList(),
        Iterables.getLast(values));
  }

  /** Whether no row can belong to two branches. */
  boolean areExclusive() {
    KeyTest first = KeyTest.of(conditions.get(0));
    List<Keys> keys = new ArrayList<>();
    for (Expression condition : conditions) {
      KeyTest test = KeyTest.of(condition);
      if (first == null || test == null || !test.hasSubjectOf(first)) {
        return false;
      }
      keys.add(test.keys());
    }
    return Keys.areDisjoint(keys);
  }
}
