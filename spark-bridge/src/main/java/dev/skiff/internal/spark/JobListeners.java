package dev.skiff.internal.spark;

import com.google.common.base.Splitter;
import dev.skiff.internal.setting.Setting;
import dev.skiff.internal.spark.reach.Fingerprints;
import dev.skiff.internal.spark.reach.Reach;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Notices a listener that the program has added in order to watch jobs, stages or tasks, as a test
 * that counts them does.
 */
public final class JobListeners {
  private static final Setting.Flag YIELD =
      Setting.flag(
          "spark.skiff.local.yieldToListeners",
          true,
          "whether a local master's queries run on Spark while a listener that the program has added watches jobs, stages or tasks");

  private static final Pattern EVENTS =
      Pattern.compile("on(Job|Stage|Task)(Start|End|Submitted|Completed)");

  private static final ClassValue<Boolean> WATCHES =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return !type.getName().startsWith("dev.skiff.internal.")
              && !Fingerprints.isShippedWithSpark(type)
              && Stream.of(type.getMethods())
                  .anyMatch(
                      method ->
                          EVENTS.matcher(method.getName()).matches()
                              && method.getDeclaringClass() != SparkListener.class);
        }
      };

  private JobListeners() {}

  /** Those of {@code spark.extraListeners} are the platform's, and do not count. */
  public static boolean areWatching(SparkSession session) {
    SparkContext context = session.sparkContext();
    SQLConf conf = Sessions.conf(session);
    return context.isLocal()
        && YIELD.isOn(conf)
        && Reach.LISTENERS.isOpen(conf)
        && context.listenerBus().listeners().stream()
            .map(Object::getClass)
            .anyMatch(type -> WATCHES.get(type) && !isConfigured(context, type));
  }

  private static boolean isConfigured(SparkContext context, Class<?> type) {
    return Splitter.on(',')
        .trimResults()
        .splitToList(context.conf().get("spark.extraListeners", ""))
        .contains(type.getName());
  }
}
