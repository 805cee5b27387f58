package dev.skiff.internal.spark.version;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.ActiveJob;
import org.apache.spark.scheduler.ResultStage;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoop;
import org.apache.spark.sql.execution.columnar.CachedRDDBuilder;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.python.EvaluatePython$;
import org.apache.spark.sql.execution.window.WindowEvaluatorFactory;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CallSite;
import scala.Enumeration;
import scala.Option;
import scala.reflect.ClassTag;

/** Spark 4.0. */
class Spark40 implements Shim {
  @Override
  public boolean isTime(DataType type) {
    return false;
  }

  @Override
  public Enumeration.Value evalMode(Sum sum) {
    return (Enumeration.Value) sum.productElement(1);
  }

  @Override
  public boolean correlatesConstants() {
    return false;
  }

  @Override
  public Expression addInterval(Expression timestamp, Expression interval, String zone) {
    Class<?> type = Defaults.load("org.apache.spark.sql.catalyst.expressions.TimeAdd");
    return (Expression) Defaults.construct(type, timestamp, interval, Option.apply(zone));
  }

  @Override
  public boolean isPartitionId(Expression key) {
    return false;
  }

  @Override
  public OptionalLong seed(Sample sample) {
    return OptionalLong.of(sample.seed());
  }

  @Override
  public Optional<RecursionLimits> recursionLimits(UnionLoop loop, SQLConf conf) {
    return Optional.empty();
  }

  @Override
  public boolean unionKeepsPartitioning(SQLConf conf) {
    return false;
  }

  @Override
  public boolean isSingleTask(LogicalPlan leaf) {
    return false;
  }

  @Override
  public int singleTaskFiles(SQLConf conf) {
    return 0;
  }

  @Override
  public boolean readsArchives(SQLConf conf) {
    return false;
  }

  @Override
  public CacheSize size(CachedRDDBuilder cache) {
    return new CacheSize(cache.rowCountStats().value(), cache.sizeInBytesStats().value());
  }

  @Override
  public WindowEvaluatorFactory evaluator(WindowExec window, Function<String, SQLMetric> metrics) {
    return new WindowEvaluatorFactory(
        window.windowExpression(),
        window.partitionSpec(),
        window.orderSpec(),
        window.child().output(),
        metrics.apply("spillSize"));
  }

  @Override
  public Object cpus(TaskContext task) {
    return task.cpus();
  }

  @Override
  public Object cancelledJob(SparkContext context, int id, Properties properties) {
    CallSite site = CallSite.empty();
    ResultStage stage =
        new ResultStage(
            id,
            context.emptyRDD(ClassTag.AnyRef()),
            null,
            new int[0],
            scala.collection.immutable.List$.MODULE$.empty(),
            id,
            site,
            0);
    return Defaults.construct(ActiveJob.class, id, stage, site, null, null, properties);
  }

  @Override
  public boolean convertsUdfsThroughPandas(SQLConf conf) {
    return true;
  }

  @Override
  public Function<InternalRow, Object> toPython(StructType schema, SQLConf conf) {
    var toJava = Defaults.method(EvaluatePython$.MODULE$, "toJava", 2);
    return row -> toJava.apply(new Object[] {row, schema});
  }

  @Override
  public boolean comparesRowsByField() {
    return false;
  }

  @Override
  public boolean skipsEmptyMoments() {
    return false;
  }

  @Override
  public LogicalPlan withSeeds(LogicalPlan plan) {
    return plan;
  }
}
