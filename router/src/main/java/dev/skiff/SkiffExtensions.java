package dev.skiff;

import dev.skiff.internal.history.Reports;
import dev.skiff.internal.rewrite.Rewrites;
import dev.skiff.internal.route.Router;
import dev.skiff.internal.spark.hook.Hooks;
import dev.skiff.internal.spark.inference.SchemaInference;
import dev.skiff.internal.spark.pairs.RollingFunctions;
import dev.skiff.internal.think.ThinkTime;
import dev.skiff.internal.think.Thinker;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Makes small queries run in the driver. Name this class in {@code spark.sql.extensions}, or pass
 * an instance to {@code SparkSession.Builder.withExtensions}.
 */
public final class SkiffExtensions implements SparkSessionExtensionsProvider {
  public SkiffExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Hooks hooks = new Hooks(extensions);
    ThinkTime.install(hooks);
    Router.install(hooks);
    Rewrites.install(hooks);
    RollingFunctions.install(hooks);
    Reports.install(hooks, session -> Thinker.of(session.sparkContext()).queued());
    SchemaInference.install(hooks);
    return BoxedUnit.UNIT;
  }
}
