package dev.skiff.it.fuzz;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Settings of Spark under which a case runs. */
public enum SetUp {
  DEFAULT(),
  /** The cheapest for stock Spark: one task after a shuffle, and nothing compiled. */
  INTERPRETED(
      "shuffle.partitions=1",
      "adaptive.enabled=false",
      "codegen.wholeStage=false",
      "codegen.factoryMode=NO_CODEGEN"),
  COMPILED("shuffle.partitions=1", "adaptive.enabled=false"),
  SHUFFLED_JOINS("shuffle.partitions=3", "adaptive.enabled=false", "autoBroadcastJoinThreshold=-1"),
  /** Breaks ties in another way than the radix sort, which moves rows to make room for nulls. */
  STABLE_SORT("shuffle.partitions=1", "sort.enableRadixSort=false"),
  /** Past 128 groups of objects Spark sorts the rest, and the ties then decide {@code last}. */
  HASHED_OBJECTS("shuffle.partitions=1", "objectHashAggregate.sortBased.fallbackThreshold=1000000"),
  ONE_CORE("shuffle.partitions=1", "leafNodeDefaultParallelism=1"),
  ONE_CORE_NOT_ADAPTIVE(
      "shuffle.partitions=1", "leafNodeDefaultParallelism=1", "adaptive.enabled=false"),
  MANY_CORES("shuffle.partitions=5", "leafNodeDefaultParallelism=16");

  /**
   * Settings for all set-ups, which change no plan or answer. They make a tiny job cheaper, and let
   * Spark 3.5 write ancient dates.
   */
  public static final ImmutableMap<String, Object> LOW_OVERHEAD =
      ImmutableMap.<String, Object>builder()
          .put("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
          .put("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED")
          .put("spark.buffer.pageSize", "256k")
          .put("spark.broadcast.compress", false)
          .put("spark.shuffle.compress", false)
          .put("spark.shuffle.checksum.enabled", false)
          .put("spark.sql.artifact.isolation.enabled", false)
          .put("spark.sql.ui.explainMode", "simple")
          .put("spark.sql.ui.retainedExecutions", 20)
          .put("spark.ui.retainedJobs", 20)
          .put("spark.ui.retainedStages", 20)
          .buildOrThrow();

  private final ImmutableMap<String, String> settings;

  SetUp(String... assignments) {
    ImmutableMap.Builder<String, String> builder = ImmutableMap.builder();
    for (String assignment : assignments) {
      int split = assignment.indexOf('=');
      builder.put("spark.sql." + assignment.substring(0, split), assignment.substring(split + 1));
    }
    settings = builder.buildOrThrow();
  }

  /** The other stock set-ups whose outcome the parity contract accepts for this query. */
  static List<SetUp> alternativesFor(FuzzQuery query) {
    return query.seesPartitions()
        ? List.of(COMPILED, SHUFFLED_JOINS, STABLE_SORT, HASHED_OBJECTS)
        : List.of(
            COMPILED,
            SHUFFLED_JOINS,
            STABLE_SORT,
            HASHED_OBJECTS,
            ONE_CORE,
            ONE_CORE_NOT_ADAPTIVE,
            MANY_CORES);
  }

  void apply(SparkSession spark) {
    for (SetUp setUp : values()) {
      setUp.settings.keySet().forEach(spark.conf()::unset);
    }
    settings.forEach(spark.conf()::set);
  }
}
