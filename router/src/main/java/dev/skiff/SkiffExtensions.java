package dev.skiff;

import dev.skiff.internal.history.Reports;
import dev.skiff.internal.inference.SchemaInference;
import dev.skiff.internal.optimizer.Rewrites;
import dev.skiff.internal.planning.QuickPlanning;
import dev.skiff.internal.rewrite.pairs.RollingFunctions;
import dev.skiff.internal.route.Router;
import dev.skiff.internal.spark.hook.Hooks;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.version.SparkRelease;
import dev.skiff.internal.think.ThinkTime;
import dev.skiff.internal.think.Thinker;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * Makes small queries run in the driver. Name this class in {@code spark.sql.extensions}, or pass
 * an instance to {@code SparkSession.Builder.withExtensions}.
 */
public final class SkiffExtensions implements SparkSessionExtensionsProvider {
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  public SkiffExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!SparkRelease.isSupported()) {
      // Until a session is built, Spark may not have set up its log.
      extensions.injectCheckRule(
          session -> {
            if (!WARNED.getAndSet(true)) {
              LoggerFactory.getLogger(SkiffExtensions.class)
                  .warn("{}, so it stays off.", SparkRelease.mismatch());
            }
            return plan -> BoxedUnit.UNIT;
          });
      return BoxedUnit.UNIT;
    }
    Hooks hooks = new Hooks(extensions);
    hooks.onSessionStart(session -> Reach.checkAll());
    QuickPlanning.install(hooks);
    ThinkTime.install(hooks);
    Router.install(hooks);
    Rewrites.install(hooks);
    RollingFunctions.install(hooks);
    Reports.install(hooks, session -> Thinker.of(session.sparkContext()).queued(session));
    SchemaInference.install(hooks);
    return BoxedUnit.UNIT;
  }
}
