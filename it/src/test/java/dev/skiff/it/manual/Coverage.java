package dev.skiff.it.manual;

import com.google.common.base.Splitter;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.skiff.bench.race.Resource;
import dev.skiff.internal.kernel.KernelProbe;
import dev.skiff.internal.operator.BorrowedOperator;
import dev.skiff.internal.operator.aggregate.NativeAggregate;
import dev.skiff.internal.plan.Estimate;
import dev.skiff.internal.plan.LocalPlan;
import dev.skiff.internal.plan.Refusal;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.spark.Scala;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.optimizer.RewriteWithExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/**
 * The manual's tables of what runs natively. It finds out by handing the engine the samples in the
 * resources beside this class.
 */
final class Coverage {
  private static final Map<String, List<String>> TYPES =
      Map.of(
          "numbers", List.of("int", "bigint", "double", "decimal(9,2)", "decimal(38,6)"),
          "any", List.of("int", "double", "decimal(9,2)", "string", "date", "timestamp"));

  private final SparkSession spark;

  Coverage(SparkSession spark) {
    this.spark = spark;
    spark.sql("SELECT id, id % 7 AS k, id / 3 AS v FROM range(100)").createOrReplaceTempView("t");
  }

  String operators() {
    Markdown table = new Markdown("operator", "for example", "runs as");
    for (List<String> sample : samples("operators.txt")) {
      table.row(sample.get(0), Markdown.code(sample.get(1)), runsAs(sample.get(1)));
    }
    return table.toString();
  }

  String expressions() {
    return byType("expressions.txt", "expression", node -> KernelProbe.hasKernel(spark, node));
  }

  String aggregates() {
    return byType(
        "aggregates.txt",
        "function",
        node -> NativeAggregate.of(((AggregateExpression) node).aggregateFunction()).isPresent());
  }

  private String runsAs(String sql) {
    LogicalPlan optimized = spark.sql(sql).queryExecution().optimizedPlan();
    try {
      return borrows(new LocalPlan(spark, optimized, new Estimate(Long.MAX_VALUE)))
          ? "borrowed"
          : "native";
    } catch (Refusal refusal) {
      return "on Spark: " + Markdown.code(refusal.reason().code().toString());
    }
  }

  /** Operators do not list their inputs, so this follows their fields. */
  private static boolean borrows(Object part) {
    if (part instanceof BorrowedOperator) {
      return true;
    } else if (part instanceof List<?> parts) {
      return parts.stream().anyMatch(Coverage::borrows);
    }
    return (part instanceof LocalPlan || part instanceof Operator)
        && FieldUtils.getAllFieldsList(part.getClass()).stream()
            .filter(field -> !Modifier.isStatic(field.getModifiers()))
            .anyMatch(field -> borrows(valueOf(field, part)));
  }

  private static Object valueOf(Field field, Object owner) {
    try {
      return FieldUtils.readField(field, owner, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Samples over the same types with the same outcome share a row. */
  private String byType(String resource, String title, Predicate<Expression> isNative) {
    Multimap<List<String>, String> rows = LinkedHashMultimap.create();
    for (List<String> sample : samples(resource)) {
      List<String> sqls = sample.subList(1, sample.size());
      Multimap<String, String> nativeTypes = LinkedHashMultimap.create();
      List<String> types = TYPES.getOrDefault(sample.get(0), List.of(sample.get(0)));
      for (String type : types) {
        List<Expression> resolved = resolve(type, sqls);
        for (int i = 0; i < sqls.size(); i++) {
          if (isNative.test(resolved.get(i))) {
            nativeTypes.put(sqls.get(i), type);
          }
        }
      }
      for (String sql : sqls) {
        Collection<String> own = nativeTypes.get(sql);
        List<String> others = types.stream().filter(type -> !own.contains(type)).toList();
        rows.put(List.of(String.join(", ", own), String.join(", ", others)), Markdown.code(sql));
      }
    }
    Markdown table = new Markdown(title, "a kernel for", "Spark's own code for");
    rows.asMap()
        .forEach((types, sqls) -> table.row(String.join(", ", sqls), types.get(0), types.get(1)));
    return table.toString();
  }

  /** Resolves expressions over the columns a and b, short of simplifying them. */
  private List<Expression> resolve(String type, List<String> sqls) {
    StructType columns = new StructType().add("a", type).add("b", type);
    LogicalPlan plan =
        spark
            .createDataFrame(List.<Row>of(), columns)
            .selectExpr(sqls.toArray(String[]::new))
            .queryExecution()
            .analyzed();
    plan = ConstantFolding.apply(RewriteWithExpression.apply(ReplaceExpressions.apply(plan)));
    return Scala.list(plan.expressions()).stream().map(named -> ((Alias) named).child()).toList();
  }

  /** A sample is a line, with semicolons between its parts. */
  private static List<List<String>> samples(String resource) {
    return Resource.text(Coverage.class, resource)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(Splitter.on(';').trimResults()::splitToList)
        .toList();
  }
}
