package dev.skiff.internal.spark.version;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoop;
import org.apache.spark.sql.execution.columnar.CachedRDDBuilder;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowEvaluatorFactory;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Enumeration;

/**
 * What differs between Spark's releases. Each release's class extends the one before it, and
 * overrides what that release changed.
 */
public interface Shim {
  Shim RUNNING = of(SparkRelease.running());

  private static Shim of(SparkRelease release) {
    return switch (release) {
      case V4_0 -> new Spark40();
      case V4_1 -> new Spark41();
      case V4_2 -> new Spark42();
      case V4_3 -> new Spark43();
    };
  }

  /** How deep a recursive CTE may go and how many rows it may give, with -1 for no limit. */
  record RecursionLimits(int levels, int rows) {}

  /** What Spark counted while it built a cached table. */
  record CacheSize(long rows, long bytes) {}

  /** Whether the type is {@code TIME}. */
  boolean isTime(DataType type);

  Enumeration.Value evalMode(Sum sum);

  /** Whether {@code corr} with a constant is null in ANSI mode too, and not an error. */
  boolean correlatesConstants();

  /** Whether IN over a subquery of several columns is null where a null field leaves it open. */
  boolean comparesRowsByField();

  /** Whether merging moments with an empty side leaves them as they are, even if they are huge. */
  boolean skipsEmptyMoments();

  /** Returns the sum of a timestamp and a day-time or calendar interval. */
  Expression addInterval(Expression timestamp, Expression interval, String zone);

  /** Whether the key is that of {@code repartitionById}, which is not hashed. */
  boolean isPartitionId(Expression key);

  /** Returns the seed that picks a sample's rows, or nothing if it does not pick row by row. */
  OptionalLong seed(Sample sample);

  /** Gives each sample that has no seed one, which Spark would draw while it plans. */
  LogicalPlan withSeeds(LogicalPlan plan);

  /** Returns nothing if this release cannot run a recursive CTE. */
  Optional<RecursionLimits> recursionLimits(UnionLoop loop, SQLConf conf);

  /** Whether a union of single partitions is one partition. */
  boolean unionKeepsPartitioning(SQLConf conf);

  /** Whether the plan was marked to read this leaf as one partition. */
  boolean isSingleTask(LogicalPlan leaf);

  /** Returns the most files that a leaf so marked reads as one partition. */
  int singleTaskFiles(SQLConf conf);

  /** Whether a file such as {@code a.tar} is read as the files in it. */
  boolean readsArchives(SQLConf conf);

  CacheSize size(CachedRDDBuilder cache);

  /** Returns the evaluator that Spark's operator would run. */
  WindowEvaluatorFactory evaluator(WindowExec window, Function<String, SQLMetric> metrics);

  /** Returns a task's cores, in the type that the constructor of a task takes. */
  Object cpus(TaskContext task);

  /** Returns what the scheduler would report of a cancelled job, for one that it never saw. */
  Object cancelledJob(SparkContext context, int id, Properties properties);

  /** Whether the values of an Arrow UDF pass through pandas on their way. */
  boolean convertsUdfsThroughPandas(SQLConf conf);

  /** Returns the function with which {@code collect} prepares a row for pickling. */
  Function<InternalRow, Object> toPython(StructType schema, SQLConf conf);
}
