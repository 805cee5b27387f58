package dev.skiff.internal.plan;

import dev.skiff.internal.analysis.Unknown;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.Rows;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Launch;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.task.Cancellation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/** A whole query, ready to run in the driver any number of times. */
public final class LocalPlan {
  private final SparkSession session;
  private final Operator root;
  private final boolean mayBlock;

  /**
   * Plans a query, and adds its size to {@code estimate}.
   *
   * @throws Refusal if it must run on Spark
   */
  public LocalPlan(SparkSession session, LogicalPlan optimized, Estimate estimate) {
    this.session = session;
    root = new LocalPlanner(session, optimized, estimate).plan(optimized).operator();
    Unknown.in(optimized)
        .ifPresent(
            what -> {
              throw Refusal.unsupported(what);
            });
    mayBlock = Blocking.isIn(optimized, Sessions.isLocal(session));
  }

  /**
   * Returns the rows, or a part of them.
   *
   * @throws GiveUp if the stock plan must run instead
   */
  public List<InternalRow> rows(Limits limits, Portion portion, Cancellation cancellation) {
    Operator limited = portion.of(root);
    Run run = new Run(session, limits);
    Supplier<List<InternalRow>> query = () -> collect(run, limited.open(run));
    return mayBlock
        ? Launch.detached(run, cancellation, query)
        : Launch.inline(run, cancellation, query);
  }

  private List<InternalRow> collect(Run run, Flow flow) {
    List<DataType> types = root.types();
    boolean nested = types.stream().anyMatch(type -> Kind.of(type) == Kind.OBJECT);
    long maxResultSize = Sessions.maxResultSize();
    AtomicLong total = new AtomicLong();
    List<InternalRow> all = new ArrayList<>();
    run.parallel(
            flow.splits(),
            flow.work(),
            split -> {
              // Packing gives nested values the form, decimals' scale included, that Spark's rows
              // have.
              UnaryOperator<InternalRow> packer =
                  nested ? Values.packer(types) : UnaryOperator.identity();
              List<InternalRow> rows = new ArrayList<>();
              Batches batches = split.open();
              for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
                run.checkpoint();
                long bytes = Rows.bytes(batch);
                run.reserve(bytes);
                if (total.addAndGet(bytes) > maxResultSize) {
                  throw GiveUp.overBudget(
                      "the result may be larger than spark.driver.maxResultSize");
                }
                for (InternalRow row : Rows.of(batch, types)) {
                  rows.add(nested ? GiveUp.onError(() -> packer.apply(row).copy()) : row);
                }
              }
              return rows;
            })
        .forEach(all::addAll);
    return all;
  }
}
