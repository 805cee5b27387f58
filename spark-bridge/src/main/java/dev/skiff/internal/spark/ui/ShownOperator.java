package dev.skiff.internal.spark.ui;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.node.JavaPlan;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** One of the engine's operators, as {@code explain} and the SQL tab show it. */
public final class ShownOperator extends JavaPlan {
  /** What an operator has done. It has {@code pieces} only if it reads through the column cache. */
  public record Work(long rows, long nanos, long peakBytes, int cacheHits, int pieces) {
    @Override
    public String toString() {
      return String.format(
              Locale.ROOT,
              "%,d rows, %.2f ms, %s",
              rows,
              nanos / 1e6,
              Sessions.formatBytes(peakBytes))
          + (pieces == 0 ? "" : ", " + cacheHits + " of " + pieces + " from the cache");
    }
  }

  private final String name;
  private final String detail;
  final List<ShownOperator> inputs;
  final Optional<Work> work;

  public ShownOperator(
      String name, String detail, Optional<Work> work, List<ShownOperator> inputs) {
    super(inputs.toArray(LogicalPlan[]::new));
    this.name = name;
    this.detail = detail;
    this.work = work;
    this.inputs = inputs;
  }

  @Override
  public String nodeName() {
    return name;
  }

  @Override
  public String simpleString(int maxFields) {
    return name + " " + detail + work.map(done -> " {" + done + "}").orElse("");
  }

  @Override
  public String verboseStringWithOperatorId() {
    return formattedNodeName()
        + "\nArguments: "
        + detail
        + work.map(done -> "\nLast run: " + done).orElse("")
        + "\n\n";
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(List.of());
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return this;
  }

  @Override
  public List<Object> arguments() {
    return List.of(name, detail, work, inputs);
  }
}
