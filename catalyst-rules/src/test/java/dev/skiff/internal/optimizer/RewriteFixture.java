package dev.skiff.internal.optimizer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.hook.Hooks;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.util.Utils;
import scala.runtime.BoxedUnit;

/**
 * Checks whether a rewrite fires, without running the query. Whether the answers stay the same is
 * for the differential suites.
 *
 * <p>The Parquet tables {@code t} and {@code other} have the columns {@code id, i, d, m, s, b}, and
 * {@code parts} has them too, partitioned by {@code i}.
 */
public final class RewriteFixture {
  public static final File FOLDER = Utils.createTempDir();
  public static final SparkSession SPARK = start();

  private final Rewrite rewrite;

  public RewriteFixture(Rewrite rewrite) {
    this.rewrite = rewrite;
  }

  private static SparkSession start() {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.skiff.strict", true)
            .config("spark.sql.planChangeValidation", true)
            .config("spark.sql.warehouse.dir", new File(FOLDER, "warehouse").toString())
            .withExtensions(
                extensions -> {
                  Rewrites.install(new Hooks(extensions));
                  return BoxedUnit.UNIT;
                })
            .getOrCreate();
    Dataset<Row> rows =
        spark.sql(
            "SELECT id, int(id % 3) i, id / 7 d, CAST(id AS DECIMAL(9, 2)) m, md5(string(id)) s,"
                + " id % 2 = 0 b FROM range(0, 5000, 1, 1)");
    rows.write().saveAsTable("t");
    rows.write().saveAsTable("other");
    rows.write().partitionBy("i").parquet(new File(FOLDER, "parts").toString());
    spark.read().parquet(new File(FOLDER, "parts").toString()).createOrReplaceTempView("parts");
    return spark;
  }

  /** Joins copies of a text in which {@code #} stands for 0, 1, 2 and so on. */
  public static String repeat(int count, String separator, String text) {
    return IntStream.range(0, count)
        .mapToObj(i -> text.replace("#", String.valueOf(i)))
        .collect(Collectors.joining(separator));
  }

  public static <T> T withSetting(String key, String value, Supplier<T> body) {
    SPARK.conf().set(key, value);
    try {
      return body.get();
    } finally {
      SPARK.conf().unset(key);
    }
  }

  public Fired fires(String sql) {
    return fires(SPARK.sql(sql).queryExecution().optimizedPlan());
  }

  public Fired fires(LogicalPlan optimized) {
    assertTrue(hasFired(optimized), () -> "did not fire on\n" + optimized);
    assertSame(optimized, Rewrites.run(rewrite, optimized), "fired again");
    return new Fired(optimized);
  }

  public void staysSilent(String sql) {
    staysSilent(SPARK.sql(sql).queryExecution().optimizedPlan());
  }

  public void staysSilent(LogicalPlan optimized) {
    assertFalse(hasFired(optimized), () -> "fired, and gave\n" + optimized);
  }

  private boolean hasFired(LogicalPlan optimized) {
    return Rewrites.applied(optimized).contains(rewrite.getClass().getSimpleName());
  }

  public record Fired(LogicalPlan plan) {
    /** The plan has this many operators or expressions of a class. */
    public Fired leaving(int count, Class<?> type) {
      List<Object> nodes = new ArrayList<>();
      Trees.exists(
          plan,
          node -> {
            nodes.add(node);
            Trees.expressions(node).forEach(root -> Trees.forEach(root, nodes::add));
            return false;
          });
      assertEquals(count, nodes.stream().filter(type::isInstance).count(), plan::toString);
      return this;
    }
  }
}
