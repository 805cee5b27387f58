package dev.skiff.internal.spark.version;

import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.StructType;
import scala.collection.Seq;

/** Spark 3.5's side of the class in {@code spark-4}, which documents each method. */
public final class Reads {
  public static final boolean ARE_INTERCEPTED = false;

  private Reads() {}

  public static void intercept(
      SparkSessionExtensions extensions,
      BiFunction<SparkSession, PendingRead, Optional<LogicalPlan>> resolve) {
    // The reader resolves its source itself, before any extension sees a plan.
  }

  public static DataFrameReader reader(
      SparkSession session, BiFunction<SparkSession, PendingRead, Optional<LogicalPlan>> resolve) {
    return new OfferingReader(session, resolve);
  }

  /** Every method that reads files ends in {@link #load}. It is public for Py4J. */
  public static final class OfferingReader extends DataFrameReader {
    private final SparkSession session;
    private final BiFunction<SparkSession, PendingRead, Optional<LogicalPlan>> resolve;
    private String source;
    private boolean hasSchema;

    private OfferingReader(
        SparkSession session,
        BiFunction<SparkSession, PendingRead, Optional<LogicalPlan>> resolve) {
      super(session);
      this.session = session;
      this.resolve = resolve;
      source = session.sessionState().conf().defaultDataSourceName();
    }

    @Override
    public DataFrameReader format(String name) {
      source = name;
      return super.format(name);
    }

    @Override
    public DataFrameReader schema(StructType schema) {
      super.schema(schema);
      hasSchema |= schema != null;
      return this;
    }

    @Override
    public Dataset<Row> load(Seq<String> paths) {
      Optional<LogicalPlan> resolved =
          hasSchema || source == null ? Optional.empty() : resolve.apply(session, new Read(paths));
      return resolved.isPresent() ? Dataset.ofRows(session, resolved.get()) : super.load(paths);
    }

    private final class Read implements PendingRead {
      private final Seq<String> paths;

      Read(Seq<String> paths) {
        this.paths = paths;
      }

      @Override
      public String format() {
        return source;
      }

      @Override
      public boolean reshapesRecords() {
        return false;
      }

      @Override
      public HadoopFsRelation resolveAs(Class<? extends FileFormat> format) {
        OfferingReader.super.format(format.getName());
        try {
          LogicalPlan resolved = OfferingReader.super.load(paths).queryExecution().logical();
          return (HadoopFsRelation) ((LogicalRelation) resolved).relation();
        } finally {
          OfferingReader.super.format(source);
        }
      }
    }
  }
}
